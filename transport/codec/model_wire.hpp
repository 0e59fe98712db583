// This file gives the wire form of resources, jobs, clusters and rules, which messages and stores contain.
// The keys are part of the protocol: add to them, never rename them.
#pragma once

#include "common/model/federation.hpp"
#include "common/model/frontier.hpp"
#include "common/model/job.hpp"
#include "transport/codec/wire.hpp"

namespace fedsched {

template <class Number>
struct Wire<NamedAmounts<Number>> {
  using Map = std::map<std::string, Number>;

  static void pack(Packer& out, const NamedAmounts<Number>& amounts) {
    Wire<Map>::pack(out, {amounts.entries().begin(), amounts.entries().end()});
  }
  static NamedAmounts<Number> unpack(const Packed& in) {
    const Map entries = Wire<Map>::unpack(in);
    return NamedAmounts<Number>({entries.begin(), entries.end()});
  }
};

template <>
inline constexpr auto kWireFields<Resources> =
    std::tuple{WireField{"cpu", &Resources::cpu}, WireField{"memory", &Resources::memory},
               WireField{"gpu", &Resources::gpu}, OptionalField{"named", &Resources::named}};

template <>
struct Wire<Amounts> {
  static void pack(Packer& out, const Amounts& amounts) {
    out.begin_map(kResourceCount + (amounts.named.empty() ? 0 : 1));
    for (std::size_t r = 0; r < kResourceCount; ++r) {
      out.text(kResourceNames[r]);
      out.real(amounts[r]);
    }
    if (amounts.named.empty()) return;
    out.text("named");
    Wire<Amounts::Named>::pack(out, amounts.named);
  }

  static Amounts unpack(const Packed& in) {
    Amounts amounts;
    for (std::size_t r = 0; r < kResourceCount; ++r) amounts[r] = in.field(kResourceNames[r]).real();
    if (in.has("named")) amounts.named = Wire<Amounts::Named>::unpack(in.field("named"));
    return amounts;
  }
};

template <>
struct Wire<Frontier> {
  static void pack(Packer& out, const Frontier& frontier) {
    Wire<std::vector<Resources>>::pack(out, frontier.rooms);
  }
  static Frontier unpack(const Packed& in) { return {Wire<std::vector<Resources>>::unpack(in)}; }
};

template <>
inline constexpr auto kWireFields<LabelRule> =
    std::tuple{WireField{"key", &LabelRule::key}, WireField{"values", &LabelRule::values},
               WireField{"excludes", &LabelRule::excludes}, OptionalField{"test", &LabelRule::test},
               OptionalField{"effect", &LabelRule::effect}};

template <>
inline constexpr auto kWireFields<Task> =
    std::tuple{WireField{"name", &Task::name},
               WireField{"demand", &Task::demand},
               WireField{"instances", &Task::instances},
               WireField{"estimate", &Task::estimate},
               WireField{"not_before", &Task::not_before},
               WireField{"after", &Task::after},
               WireField{"rates", &Task::rates},
               OptionalField{"gang", &Task::gang},
               OptionalField{"selector", &Task::selector},
               OptionalField{"parallelism", &Task::parallelism},
               OptionalField{"gang_name", &Task::gang_name},
               OptionalField{"checkpoint", &Task::checkpoint},
               OptionalField{"position_in_whole", &Task::position_in_whole}};

template <>
inline constexpr auto kWireFields<Job> =
    std::tuple{WireField{"id", &Job::id},
               WireField{"name", &Job::name},
               WireField{"submit", &Job::submit},
               WireField{"tasks", &Job::tasks},
               OptionalField{"priority", &Job::priority},
               OptionalField{"queue", &Job::queue},
               OptionalField{"allowed_clusters", &Job::allowed_clusters},
               OptionalField{"preferred_clusters", &Job::preferred_clusters},
               OptionalField{"max_wait", &Job::max_wait},
               OptionalField{"movable", &Job::movable},
               OptionalField{"has_images", &Job::has_images},
               OptionalField{"user", &Job::user},
               OptionalField{"preemptible", &Job::preemptible},
               OptionalField{"split", &Job::split},
               OptionalField{"max_failed", &Job::max_failed},
               OptionalField{"namespace", &Job::kube_namespace},
               OptionalField{"needs_current_agent", &Job::needs_current_agent}};

/// Unpacking throws ProtocolError for a job that the agents could not run.
template <>
struct Wire<JobPtr> {
  static void pack(Packer& out, const JobPtr& job) { Wire<Job>::pack(out, *job); }

  static JobPtr unpack(const Packed& in) {
    JobPtr job = std::make_shared<const Job>(Wire<Job>::unpack(in));
    if (!well_formed(*job)) throw ProtocolError("a job is not well formed");
    return job;
  }
};

template <>
inline constexpr auto kWireFields<NodeGroup> =
    std::tuple{WireField{"name", &NodeGroup::name},
               WireField{"count", &NodeGroup::count},
               WireField{"capacity", &NodeGroup::capacity},
               WireField{"rates", &NodeGroup::rates},
               WireField{"idle_watts", &NodeGroup::idle_watts},
               WireField{"busy_watts", &NodeGroup::busy_watts},
               WireField{"boot_delay", &NodeGroup::boot_delay},
               OptionalField{"labels", &NodeGroup::labels},
               OptionalField{"max_instances", &NodeGroup::max_instances},
               OptionalField{"is_one_node", &NodeGroup::is_one_node},
               OptionalField{"price", &NodeGroup::price},
               OptionalField{"min_count", &NodeGroup::min_count},
               OptionalField{"idle_timeout", &NodeGroup::idle_timeout}};

template <>
inline constexpr auto kWireFields<Cluster> =
    std::tuple{WireField{"name", &Cluster::name}, WireField{"groups", &Cluster::groups}};

template <>
inline constexpr auto kWireFields<QueueSpec> =
    std::tuple{WireField{"name", &QueueSpec::name},
               WireField{"weight", &QueueSpec::weight},
               WireField{"quota", &QueueSpec::quota},
               OptionalField{"guarantee", &QueueSpec::guarantee},
               OptionalField{"preemptible", &QueueSpec::preemptible},
               OptionalField{"burst_after", &QueueSpec::burst_after}};

template <>
inline constexpr auto kWireFields<PreemptionRules> =
    std::tuple{WireField{"grace_period", &PreemptionRules::grace_period},
               WireField{"min_run_time", &PreemptionRules::min_run_time},
               WireField{"max_preemptions", &PreemptionRules::max_preemptions}};
template <>
inline constexpr auto kWireFields<Rules> = std::tuple{
    WireField{"queues", &Rules::queues}, WireField{"max_wait", &Rules::max_wait},
    OptionalField{"half_life", &Rules::half_life}, OptionalField{"strict_queues", &Rules::strict_queues},
    OptionalField{"preemption", &Rules::preemption}};

}  // namespace fedsched
