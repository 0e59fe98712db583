// These are the messages of a replay over ZeroMQ, which carry and surround the agents' own messages.
//
// The supervisor is the process that the user started. Each agent sends it Next until it has its Setup and
// all its batches: the global agent gets the jobs, and the local agents get the durations. Then the local
// agents greet the global agent, which exchanges Step and StepReply with them, streams the ReplayLog to the
// supervisor and ends with Done. An agent that fails says so in a Failure. The supervisor ends them all.
#pragma once

#include "experiments/replay/simulated_cluster.hpp"
#include "policy/policy.hpp"
#include "transport/codec/agent_wire.hpp"

namespace fedsched {

/// The global agent's name as a peer. A local agent's is its ClusterId in decimal.
inline constexpr const char* kGlobalPeer = "global";

inline std::string supervisor_endpoint(const std::string& folder) {
  return "ipc://" + folder + "/supervisor";
}
inline std::string global_endpoint(const std::string& folder) { return "ipc://" + folder + "/global"; }

struct Next {};
template <>
inline constexpr std::string_view kWireName<Next> = "next";
template <>
inline constexpr auto kWireFields<Next> = std::tuple{};

struct Setup {
  /// ROUTE/ORDER/PLACE, and +CONTROLLER if there is one.
  std::string policy;
  /// The content of each model file.
  std::vector<std::string> models;
  std::uint64_t seed = 0;
  std::uint64_t clusters = 0;
  std::uint64_t jobs = 0;
  Time message_delay = 0;
  /// Empty for the global agent, which never sees nodes.
  Cluster cluster;
  ReplayNeeds needs;
  ServiceAddress service;
  Rules rules = {};
};
template <>
inline constexpr auto kWireFields<Outage> =
    std::tuple{WireField{"cluster", &Outage::cluster}, WireField{"node", &Outage::node},
               WireField{"start", &Outage::start}, WireField{"end", &Outage::end}};

template <>
inline constexpr auto kWireFields<ReplayNeeds> =
    std::tuple{WireField{"rates", &ReplayNeeds::rates},
               WireField{"node_samples", &ReplayNeeds::node_samples},
               WireField{"placement_samples", &ReplayNeeds::placement_samples},
               OptionalField{"outages", &ReplayNeeds::outages},
               OptionalField{"explain_at", &ReplayNeeds::explain_at},
               OptionalField{"forecasts", &ReplayNeeds::forecasts},
               OptionalField{"instance_spread", &ReplayNeeds::instance_spread},
               OptionalField{"spread_seed", &ReplayNeeds::spread_seed},
               OptionalField{"start_delay", &ReplayNeeds::start_delay}};
template <>
inline constexpr auto kWireFields<ServiceAddress> = std::tuple{
    WireField{"endpoint", &ServiceAddress::endpoint}, WireField{"deadline", &ServiceAddress::deadline}};
template <>
inline constexpr std::string_view kWireName<Setup> = "setup";
template <>
inline constexpr auto kWireFields<Setup> =
    std::tuple{WireField{"policy", &Setup::policy},   WireField{"models", &Setup::models},
               WireField{"seed", &Setup::seed},       WireField{"clusters", &Setup::clusters},
               WireField{"jobs", &Setup::jobs},       WireField{"message_delay", &Setup::message_delay},
               WireField{"cluster", &Setup::cluster}, WireField{"needs", &Setup::needs},
               WireField{"service", &Setup::service}, OptionalField{"rules", &Setup::rules}};

/// A Batch carries the next jobs, or their durations.
template <class Item>
struct Batch {
  std::vector<Item> items;
};
template <>
inline constexpr std::string_view kWireName<Batch<JobPtr>> = "jobs";
template <>
inline constexpr std::string_view kWireName<Batch<std::vector<Time>>> = "durations";
template <class Item>
inline constexpr auto kWireFields<Batch<Item>> = std::tuple{WireField{"items", &Batch<Item>::items}};

struct Done {};
template <>
inline constexpr std::string_view kWireName<Done> = "done";
template <>
inline constexpr auto kWireFields<Done> = std::tuple{};

struct Failure {
  std::string message;
  bool bad_input = false;
};
template <>
inline constexpr std::string_view kWireName<Failure> = "failure";
template <>
inline constexpr auto kWireFields<Failure> =
    std::tuple{WireField{"message", &Failure::message}, WireField{"bad_input", &Failure::bad_input}};

template <>
inline constexpr std::string_view kWireName<Step> = "step";
template <>
inline constexpr auto kWireFields<Step> =
    std::tuple{WireField{"now", &Step::now},
               WireField{"commands", &Step::commands},
               WireField{"rooms", &Step::rooms},
               WireField{"controlled", &Step::controlled},
               OptionalField{"explains", &Step::explains},
               OptionalField{"least_demand", &Step::least_demand},
               OptionalField{"lists_small_rooms", &Step::lists_small_rooms}};

template <>
inline constexpr auto kWireFields<Run> = std::tuple{WireField{"job", &Run::job},
                                                    WireField{"task", &Run::task},
                                                    WireField{"first", &Run::first_instance},
                                                    WireField{"count", &Run::count},
                                                    WireField{"cluster", &Run::cluster},
                                                    WireField{"node", &Run::node},
                                                    WireField{"devices", &Run::devices},
                                                    WireField{"start", &Run::start},
                                                    WireField{"end", &Run::end}};

template <>
inline constexpr auto kWireFields<Counts> = std::tuple{WireField{"of", &Counts::of}};

template <>
inline constexpr auto kWireFields<NodeSample> =
    std::tuple{WireField{"time", &NodeSample::time}, WireField{"cluster", &NodeSample::cluster},
               WireField{"node", &NodeSample::node}, WireField{"usage", &NodeSample::usage}};

template <>
inline constexpr auto kWireFields<PowerSample> =
    std::tuple{WireField{"time", &PowerSample::time}, WireField{"cluster", &PowerSample::cluster},
               WireField{"node", &PowerSample::node}, WireField{"parked", &PowerSample::parked}};

template <>
inline constexpr auto kWireFields<PlacementNote> =
    std::tuple{WireField{"node", &PlacementNote::node}, WireField{"source", &PlacementNote::source},
               WireField{"score", &PlacementNote::score}, WireField{"learned", &PlacementNote::learned},
               WireField{"parts", &PlacementNote::parts}};

template <>
inline constexpr auto kWireFields<PlacementSample> =
    std::tuple{WireField{"time", &PlacementSample::time}, WireField{"cluster", &PlacementSample::cluster},
               WireField{"note", &PlacementSample::note}};

template <>
inline constexpr auto kWireFields<WaitSample> =
    std::tuple{WireField{"time", &WaitSample::time}, WireField{"job", &WaitSample::job},
               WireField{"reason", &WaitSample::reason}};

template <>
inline constexpr auto kWireFields<PreemptedRun> =
    std::tuple{WireField{"run", &PreemptedRun::run}, WireField{"cause", &PreemptedRun::cause}};
template <>
inline constexpr auto kWireFields<StartForecast> =
    std::tuple{WireField{"job", &StartForecast::job}, WireField{"likely", &StartForecast::likely},
               WireField{"bound", &StartForecast::bound}};
template <>
inline constexpr auto kWireFields<OptionalLog> =
    std::tuple{WireField{"lost", &OptionalLog::lost},
               WireField{"nodes", &OptionalLog::nodes},
               WireField{"power", &OptionalLog::power},
               WireField{"placements", &OptionalLog::placements},
               OptionalField{"waits", &OptionalLog::waits},
               OptionalField{"preemptions", &OptionalLog::preemptions},
               OptionalField{"forecasts", &OptionalLog::forecasts}};

template <>
inline constexpr std::string_view kWireName<StepReply> = "step_reply";
template <>
inline constexpr auto kWireFields<StepReply> =
    std::tuple{WireField{"report", &StepReply::report}, WireField{"next", &StepReply::next},
               WireField{"runs", &StepReply::runs}, WireField{"extra", &StepReply::extra},
               WireField{"counts", &StepReply::counts}};

template <>
inline constexpr auto kWireFields<ClusterSample> = std::tuple{
    WireField{"time", &ClusterSample::time}, WireField{"cluster", &ClusterSample::cluster},
    WireField{"used", &ClusterSample::used}, WireField{"ready_instances", &ClusterSample::ready_instances}};

template <>
inline constexpr auto kWireFields<HeldSample> =
    std::tuple{WireField{"time", &HeldSample::time}, WireField{"jobs", &HeldSample::jobs}};

template <>
inline constexpr auto kWireFields<Refusal> =
    std::tuple{WireField{"job", &Refusal::job}, WireField{"reason", &Refusal::reason}};

template <>
inline constexpr std::string_view kWireName<ReplayLog> = "log";
template <>
inline constexpr auto kWireFields<ReplayLog> =
    std::tuple{WireField{"runs", &ReplayLog::runs},         WireField{"samples", &ReplayLog::samples},
               WireField{"held", &ReplayLog::held},         WireField{"fell_back", &ReplayLog::fell_back},
               WireField{"refusals", &ReplayLog::refusals}, WireField{"counts", &ReplayLog::counts},
               WireField{"extra", &ReplayLog::extra}};

}  // namespace fedsched
