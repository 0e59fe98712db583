// This file gives the wire form of the messages between the agents, in a replay and live. The keys are part
// of the protocol: add to them, never rename them.
#pragma once

#include "common/model/messages.hpp"
#include "common/model/reason.hpp"
#include "transport/codec/preemption_wire.hpp"

namespace fedsched {

template <>
inline constexpr auto kWireFields<Reason> =
    std::tuple{WireField{"rule", &Reason::rule}, WireField{"cluster", &Reason::cluster},
               WireField{"text", &Reason::text}};

template <>
inline constexpr auto kWireFields<NodeKind> = std::tuple{
    WireField{"capacity", &NodeKind::capacity}, WireField{"count", &NodeKind::count},
    WireField{"labels", &NodeKind::labels}, OptionalField{"max_instances", &NodeKind::max_instances},
    OptionalField{"price", &NodeKind::price}};

template <>
inline constexpr auto kWireFields<Capabilities> = std::tuple{
    WireField{"images", &Capabilities::images}, WireField{"bare_commands", &Capabilities::bare_commands},
    WireField{"gpu_fractions", &Capabilities::gpu_fractions}};

template <>
inline constexpr std::string_view kWireName<Hello> = "hello";
template <>
inline constexpr auto kWireFields<Hello> = std::tuple{WireField{"name", &Hello::name},
                                                      WireField{"capacity", &Hello::capacity},
                                                      WireField{"shapes", &Hello::shapes},
                                                      WireField{"nodes", &Hello::nodes},
                                                      OptionalField{"kinds", &Hello::kinds},
                                                      OptionalField{"abilities", &Hello::capabilities},
                                                      OptionalField{"counts_rooms", &Hello::is_current},
                                                      OptionalField{"site", &Hello::site}};

template <>
inline constexpr auto kWireFields<PowerState> = std::tuple{
    WireField{"parked", &PowerState::parked}, WireField{"parked_nodes", &PowerState::parked_nodes},
    WireField{"spare_nodes", &PowerState::spare_nodes}, WireField{"idle_watts", &PowerState::idle_watts}};

template <>
inline constexpr auto kWireFields<InstanceHistory> = std::tuple{
    OptionalField{"saved", &InstanceHistory::saved},
    OptionalField{"preemptions", &InstanceHistory::preemptions},
    OptionalField{"tries", &InstanceHistory::tries}, OptionalField{"failures", &InstanceHistory::failures},
    OptionalField{"disruptions", &InstanceHistory::disruptions}};
template <>
inline constexpr auto kWireFields<InstanceRange> =
    std::tuple{WireField{"task", &InstanceRange::task}, WireField{"first", &InstanceRange::first},
               WireField{"count", &InstanceRange::count}, OptionalField{"history", &InstanceRange::history}};

template <>
inline constexpr auto kWireFields<Remainder> =
    std::tuple{WireField{"job", &Remainder::job}, WireField{"instances", &Remainder::instances}};

template <>
inline constexpr auto kWireFields<Consumption> = std::tuple{
    WireField{"used", &Consumption::used}, WireField{"ready", &Consumption::ready},
    WireField{"unstarted", &Consumption::unstarted}, OptionalField{"promised", &Consumption::promised}};
template <>
inline constexpr auto kWireFields<QueueLoad> =
    std::tuple{WireField{"name", &QueueLoad::name},
               WireField<QueueLoad, Resources>{"used", &QueueLoad::used},
               WireField<QueueLoad, Amounts>{"ready", &QueueLoad::ready},
               WireField<QueueLoad, Amounts>{"unstarted", &QueueLoad::unstarted},
               OptionalField<QueueLoad, Resources>{"promised", &QueueLoad::promised},
               OptionalField{"firm", &QueueLoad::firm},
               OptionalField{"stopping", &QueueLoad::stopping},
               WireField{"waits", &QueueLoad::waits},
               WireField{"lowest_priority", &QueueLoad::lowest_priority},
               WireField{"first_tier", &QueueLoad::first_tier},
               WireField{"first_job", &QueueLoad::first_job},
               WireField{"first_need", &QueueLoad::first_need}};

template <>
inline constexpr auto kWireFields<Backfill> =
    std::tuple{WireField{"until", &Backfill::until}, WireField{"rooms", &Backfill::rooms},
               WireField{"total", &Backfill::total}, WireField{"holder", &Backfill::holder}};

template <>
inline constexpr auto kWireFields<RoomGroup> = std::tuple{
    WireField{"kind", &RoomGroup::kind},         WireField{"room", &RoomGroup::room},
    OptionalField{"nodes", &RoomGroup::nodes},   OptionalField{"slots", &RoomGroup::slots},
    OptionalField{"wanted", &RoomGroup::wanted}, OptionalField{"reservation", &RoomGroup::reservation},
    OptionalField{"spare", &RoomGroup::spare},   OptionalField{"partial_gpus", &RoomGroup::partial_gpus}};
template <>
inline constexpr auto kWireFields<PlannedStart> =
    std::tuple{WireField{"job", &PlannedStart::job}, WireField{"time", &PlannedStart::time},
               OptionalField{"tier", &PlannedStart::tier}, OptionalField{"name", &PlannedStart::name}};
template <>
inline constexpr auto kWireFields<Summary> =
    std::tuple{WireField{"time", &Summary::time},
               WireField{"used", &Summary::used},
               WireField{"ready", &Summary::ready},
               WireField{"unstarted_work", &Summary::unstarted_work},
               WireField{"running_work", &Summary::running_work},
               WireField{"ready_instances", &Summary::ready_instances},
               WireField{"rooms", &Summary::rooms},
               WireField{"ample", &Summary::bulk_free},
               WireField{"waiting_jobs", &Summary::waiting_jobs},
               WireField{"network", &Summary::network},
               WireField{"power", &Summary::power},
               WireField{"kept", &Summary::blocked},
               OptionalField{"down", &Summary::down},
               OptionalField{"rooms_by_kind", &Summary::rooms_by_kind},
               OptionalField{"backfill", &Summary::backfill},
               OptionalField{"queues", &Summary::queues},
               OptionalField{"stuck", &Summary::stuck},
               OptionalField{"preemption", &Summary::preemption},
               OptionalField{"free", &Summary::free},
               OptionalField{"reservations", &Summary::reservations},
               OptionalField{"offers", &Summary::offers},
               OptionalField{"changes_only", &Summary::changes_only}};

template <>
inline constexpr std::string_view kWireName<Report> = "report";
template <>
inline constexpr auto kWireFields<Report> = std::tuple{
    WireField{"acknowledged", &Report::acknowledged}, WireField{"summary", &Report::summary},
    WireField{"fell_back", &Report::fell_back},       WireField{"started", &Report::started},
    WireField{"finished", &Report::finished},         WireField{"returned", &Report::returned},
    WireField{"evicted", &Report::evicted},           OptionalField{"run_times", &Report::run_times}};
template <>
inline constexpr auto kWireFields<Standing> = std::tuple{OptionalField{"paced", &Standing::paced},
                                                         OptionalField{"starving", &Standing::starving},
                                                         OptionalField{"reserved", &Standing::reserved},
                                                         OptionalField{"predicted", &Standing::predicted},
                                                         OptionalField{"preemptible", &Standing::preemptible},
                                                         OptionalField{"firm", &Standing::firm},
                                                         OptionalField{"resumes", &Standing::resumes}};

template <>
inline constexpr std::string_view kWireName<Assign> = "assign";
template <>
inline constexpr auto kWireFields<Assign> = std::tuple{WireField{"job", &Assign::job},
                                                       WireField{"remaining", &Assign::remaining},
                                                       OptionalField{"max_wait", &Assign::max_wait},
                                                       OptionalField{"overtaken", &Assign::overtaken},
                                                       OptionalField{"standing", &Assign::standing},
                                                       OptionalField{"fixed_until", &Assign::fixed_until}};
template <>
inline constexpr auto kWireFields<Inquiry::Subject> =
    std::tuple{WireField{"job", &Inquiry::Subject::job}, WireField{"tier", &Inquiry::Subject::tier}};
template <>
inline constexpr std::string_view kWireName<Inquiry> = "inquiry";
template <>
inline constexpr auto kWireFields<Inquiry> = std::tuple{WireField{"subjects", &Inquiry::subjects}};

template <>
inline constexpr std::string_view kWireName<Recall> = "recall";
template <>
inline constexpr auto kWireFields<Recall> = std::tuple{WireField{"job", &Recall::job}};

template <>
inline constexpr std::string_view kWireName<BacklogForecast> = "outlook";
template <>
inline constexpr auto kWireFields<BacklogForecast> =
    std::tuple{WireField{"horizon_seconds", &BacklogForecast::horizon_seconds},
               WireField{"arriving", &BacklogForecast::arriving}};

template <>
inline constexpr std::string_view kWireName<Evict> = "evict";
template <>
inline constexpr auto kWireFields<Evict> = std::tuple{WireField{"job", &Evict::job}};

template <>
inline constexpr std::string_view kWireName<Scale> = "scale";
template <>
inline constexpr auto kWireFields<Scale> =
    std::tuple{WireField{"nodes", &Scale::nodes}, WireField{"wanted", &Scale::wanted}};

template <>
inline constexpr auto kWireFields<QueueAllowance> =
    std::tuple{WireField{"name", &QueueAllowance::name},
               WireField{"weight", &QueueAllowance::weight},
               WireField{"elsewhere", &QueueAllowance::elsewhere},
               WireField{"allowance", &QueueAllowance::allowance},
               OptionalField{"past", &QueueAllowance::past},
               OptionalField{"guarantee", &QueueAllowance::guarantee},
               OptionalField{"firm_allowance", &QueueAllowance::firm_allowance}};

template <>
inline constexpr std::string_view kWireName<QueueAllowances> = "shares";
template <>
inline constexpr auto kWireFields<QueueAllowances> = std::tuple{
    WireField{"capacity", &QueueAllowances::capacity}, WireField{"queues", &QueueAllowances::queues},
    OptionalField{"half_life", &QueueAllowances::half_life},
    OptionalField{"changes_only", &QueueAllowances::changes_only}};

}  // namespace fedsched
