#include "global/explanation.hpp"

#include <fmt/format.h>

#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {
namespace {

const Task& first_task(const RoutedJob& job) {
  if (!job.profile.first_tasks.empty()) return job.profile.first_tasks.front();
  return *std::ranges::find(job.job->tasks, job.profile.first_shapes.front(), &Task::demand);
}

/// Returns why one cluster would not start the job now.
Reason explain_in(const FederationState& state, const ClusterView& cluster, const RoutedJob& job) {
  const std::string& name = cluster.hello().name;
  const Task& task = first_task(job);
  const Verdict room = cluster.judge_room(job.profile);
  if (const std::optional<Backfill>& backfill = cluster.backfill(); backfill && room == Verdict::kSkipEntry) {
    return {
        wait_code::kReservation, name,
        fmt::format("its free room is reserved for job {}, and only work that ends within {} may backfill",
                    quote(backfill->holder),
                    describe_seconds(to_seconds(std::max<Time>(backfill->until - state.now, 0))))};
  }
  if (room == Verdict::kTake) {
    return {wait_code::kPolicy, name,
            is_open(cluster)
                ? "it has room, and the route chooses to wait"
                : fmt::format("it has room, but the route waits while its load is {:.2f}", cluster.load())};
  }
  const Frontier rooms = cluster.rooms_for(task.selector);
  if (!rooms.holds(task.demand))
    return {shortage_rule(task), name, describe_shortage(task.demand, rooms) + " free"};
  const Amounts free = cluster.unreserved();
  const Resources total{std::llround(free[0]), std::llround(free[1]), std::llround(free[2])};
  return {wait_code::kGang, name,
          fmt::format("at most {} fit", times_within(task.demand, total, task.unit()))};
}

Reason explain_room(const FederationState& state, const RoutedJob& job) {
  constexpr std::size_t kMostListed = 3;
  std::vector<ClusterId> nearest = *job.eligible;
  std::ranges::stable_sort(nearest, {}, [&](ClusterId id) {
    return std::pair(state.clusters[id].judge_room(job.profile), state.clusters[id].load());
  });
  const Task& task = first_task(job);
  Reason reason = explain_in(state, state.clusters[nearest.front()], job);
  reason.text = describe_need(task, task.unit());
  for (std::size_t i = 0; i < std::min(nearest.size(), kMostListed); ++i) {
    const Reason there = explain_in(state, state.clusters[nearest[i]], job);
    reason.text += fmt::format("; cluster {}: {}", quote(there.cluster), there.text);
  }
  if (nearest.size() > kMostListed)
    reason.text += fmt::format("; the other {} are no nearer", nearest.size() - kMostListed);
  if (!job.job->allowed_clusters.empty()) reason.text += "; it is allowed in no other";
  return reason;
}

Reason explain_hold(const FederationState& state, const RoutedJob& job) {
  const Job& own = *job.job;
  if (job.stranded) {
    return {wait_code::kOutage, state.clusters[job.eligible->front()].hello().name,
            "every cluster that could run it is out of service"};
  }
  const Resources& quota = state.ledger.spec(job.queue).quota;
  const Task& task = first_task(job);
  const Amounts wanted = state.ledger.taken(job.queue) + (to_amounts(task.demand) * task.unit());
  if (state.rules.over_quota(job) || (wanted - to_amounts(quota)).largest() > 0) {
    return {wait_code::kQuota,
            {},
            fmt::format("{}, and the other work of queue {} leaves too little of its quota of {}",
                        describe_need(task, task.unit()), quote(own.queue), describe_quota(quota))};
  }
  Reason reason = state.knows_rooms ? explain_room(state, job)
                                    : Reason{wait_code::kPolicy, {}, "the route chooses to wait"};
  const RoutedJob* const first = state.rules.first();
  if (first == nullptr || first == &job) return reason;
  add_who_goes_first(reason, {*first->job, state.ledger.weighted_share(first->queue)},
                     {own, state.ledger.weighted_share(job.queue)});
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
  return std::nullopt;
}

}  // namespace fedsched
