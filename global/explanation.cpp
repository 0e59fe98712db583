#include "global/explanation.hpp"

#include <fmt/format.h>

#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"
#include "global/refusal.hpp"

namespace fedsched {
namespace {

/// How near a cluster is to starting the job: the strictest RoomUse that gives it room, or -1.
int nearness(const ClusterView& cluster, const RoutedJob& job) {
  for (const RoomUse use : {RoomUse::kOpen, RoomUse::kUnreserved, RoomUse::kFree}) {
    if (cluster.can_start(job, use)) return static_cast<int>(use);
  }
  return -1;
}

/// Names the first job that waits in the cluster.
std::string describe_backlog(const FederationState& state, ClusterId cluster) {
  const auto& waiting = state.ledger.waiting_in(cluster);
  const TrackedJob* const first =
      waiting.empty() ? nullptr
                      : state.jobs.find(state.ledger.load(cluster, waiting.begin()->second).first_job);
  return first != nullptr ? "job " + quote(first->routed.job->name) : "other work";
}

/// Returns why one cluster would not start the job now.
Reason explain_in(const FederationState& state, ClusterId id, const RoutedJob& job) {
  const ClusterView& cluster = state.clusters[id];
  const std::string& name = cluster.hello().name;
  if (cluster.is_open_to(job))
    return {wait_code::kPolicy, name, "it has room, and the route chooses to wait"};
  if (cluster.has_room_for(job))
    return {wait_code::kBacklog, name,
            fmt::format("{} waits there, and this job would queue with it, as it cannot start whole",
                        describe_backlog(state, id))};
  const FreeRooms& rooms = cluster.rooms();
  if (const PlannedStart* const held =
          cluster.can_start(job, RoomUse::kFree) ? rooms.reservation_against(job) : nullptr) {
    return {wait_code::kReservation, name,
            fmt::format(
                "its free room is reserved for job {}, and only work that ends within {} may backfill",
                quote(held->name), describe_seconds(to_seconds(std::max<Time>(held->time - state.now, 0))))};
  }
  if (job.first_unit().has_several_tasks()) return {wait_code::kGang, name, "they do not all fit"};
  const Task& task = job.first_task();
  if (const std::int64_t fitting = rooms.count(task, task.unit(), RoomUse::kFree); fitting > 0)
    return {wait_code::kGang, name, fmt::format("at most {} fit", fitting)};
  const Frontier allowed = rooms.frontier(&task.selector);
  return {shortage_rule(job.first_unit(), rooms.frontier(nullptr).holds(task.demand)), name,
          allowed.rooms.empty() ? "its nodes are down, or run as many instances as they may"
                                : describe_shortage(task.demand, allowed) + " free"};
}

Reason explain_room(const FederationState& state, const RoutedJob& job) {
  constexpr std::size_t kMostListed = 3;
  std::vector<ClusterId> nearest = *job.eligible;
  std::ranges::stable_sort(nearest, {}, [&](ClusterId id) {
    return std::pair(-nearness(state.clusters[id], job), state.clusters[id].load());
  });
  Reason reason = explain_in(state, nearest.front(), job);
  reason.text = describe_need(job.first_unit());
  for (std::size_t i = 0; i < std::min(nearest.size(), kMostListed); ++i) {
    const Reason there = explain_in(state, nearest[i], job);
    reason.text += fmt::format("; cluster {}: {}", quote(there.cluster), there.text);
  }
  if (nearest.size() > kMostListed)
    reason.text += fmt::format("; the other {} are no nearer", nearest.size() - kMostListed);
  if (!job.job->allowed_clusters.empty()) reason.text += "; it is allowed in no other";
  return reason;
}

/// Returns why a job that has no room in its cluster does not move to another that has some.
std::optional<Reason> explain_stay(const FederationState& state, const TrackedJob& job) {
  if (job.routed.stranded) return std::nullopt;
  Reason reason = explain_room(state, job.routed);
  if (reason.rule != wait_code::kReservation && reason.rule != wait_code::kBacklog) return std::nullopt;
  reason.text += fmt::format("; it waits in cluster {}", quote(state.clusters[job.cluster].hello().name));
  return reason;
}

Reason explain_hold(const FederationState& state, const RoutedJob& job) {
  const Job& own = *job.job;
  if (job.stranded) {
    if (std::ranges::none_of(state.clusters,
                             [&](const ClusterView& each) { return each.can_ever_hold(own); }))
      return {wait_code::kOutage,
              {},
              "it waits for its nodes to come back: " + explain_refusal(own, state.clusters)};
    return {wait_code::kOutage, state.clusters[job.eligible->front()].hello().name,
            "every cluster that could run it is out of service"};
  }
  const Resources& quota = state.ledger.spec(job.queue).quota;
  const std::string need = describe_need(job.first_unit());
  const Resources demand = job.first_unit().demand();
  const bool exceeds_quota =
      times_in_quota(demand, quota, rounded_down(state.ledger.taken(job.queue)), 1) == 0;
  if (job.firm && !exceeds_quota &&
      (state.ledger.times_firm(job.queue, demand, 1) == 0 ||
       (quota == kNoQuota && state.rules.over_quota(job))))
    return {wait_code::kGuarantee, {}, need + ", and " + describe_firm_limit(own.queue)};
  if (exceeds_quota || state.rules.over_quota(job)) {
    return {wait_code::kQuota,
            {},
            fmt::format("{}, and the other work of queue {} leaves too little of its quota of {}", need,
                        quote(own.queue), describe_quota(quota))};
  }
  Reason reason = state.binding != Binding::kBlind
                      ? explain_room(state, job)
                      : Reason{wait_code::kPolicy, {}, "the route chooses to wait"};
  // Room that is free has its own reason. Otherwise it matters who gets the next that comes free.
  if (reason.rule == wait_code::kReservation || reason.rule == wait_code::kBacklog) return reason;
  const QueueShares& shares = state.ledger.shares();
  for (const RoutedJob* head : state.rules.held().heads(state.oldest_leads)) {
    if (head->pool == job.pool && head != &job)
      add_who_goes_first(reason, {*head->job, shares[head->queue]}, {own, shares[job.queue]});
  }
  return reason;
}

}  // namespace

std::optional<Reason> explain_wait(const FederationState& state, const TrackedJob& job) {
  if (job.stage == TrackedJob::Stage::kHeld) return explain_hold(state, job.routed);
  const ClusterView& cluster = state.clusters[job.cluster];
  if (job.stage == TrackedJob::Stage::kRecalled)
    return Reason{wait_code::kTransit, cluster.hello().name, "it is being recalled, to be routed again"};
  if (job.command > cluster.acknowledged())
    return Reason{wait_code::kTransit, cluster.hello().name, "it is on its way to the cluster"};
  return state.binding == Binding::kLate && !job.routed.promised &&
                 !cluster.can_start(job.routed, RoomUse::kFree)
             ? explain_stay(state, job)
             : std::nullopt;
}

}  // namespace fedsched
