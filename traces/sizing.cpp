#include "traces/sizing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/model/gang.hpp"

namespace fedsched {
namespace {

constexpr double kLoad = 0.9;

std::int64_t round_up_to(double amount, std::int64_t unit) {
  return static_cast<std::int64_t>(std::ceil(amount / static_cast<double>(unit))) * unit;
}

/// Chooses the node: up to 64 cores, fewer when that would leave a cluster only a node or two, and the other
/// resources in the work's proportions.
Resources node_for(const Amounts& needed, const Resources& largest_task, std::int64_t clusters) {
  constexpr double kNodesPerCluster = 8;
  std::int64_t cpu = 64 * kCore;
  while (cpu > 2 * kCore && needed[0] < kNodesPerCluster * static_cast<double>(cpu * clusters)) cpu /= 2;
  cpu = std::max(cpu, round_up_to(static_cast<double>(largest_task.cpu), kCore));
  const double share = needed[0] > 0 ? static_cast<double>(cpu) / needed[0] : 0;
  const Amounts largest = to_amounts(largest_task);
  return {cpu, round_up_to(std::max({std::min(needed[1] * share, 0x1p42), largest[1], 1.0}), kGibibyte),
          round_up_to(std::max(std::min(needed[2] * share, 8.0 * kDevice), largest[2]), kDevice),
          largest_task.named.transformed([&](const std::string& name, std::int64_t amount) {
            return std::max(
                amount,
                round_up_to(std::min(needed.named[name] * share, 8.0 * static_cast<double>(amount)), amount));
          })};
}

/// Enough nodes to hold any of the workload's gangs.
double nodes_for_gangs(const Workload& workload, const Resources& node) {
  double most = 1;
  for (const TraceJob& entry : workload.jobs) {
    if (std::ranges::none_of(entry.job.tasks, &Task::is_in_gang)) continue;
    for (const Unit& unit : units_of(entry.job)) {
      double nodes = 0;
      for (const auto& [task, count] : unit.parts)
        nodes += std::ceil(count / static_cast<double>(times_on_empty_node(task->demand, node, count)));
      most = std::max(most, nodes);
    }
  }
  return most;
}

/// The most of each resource that the jobs really used at once.
Amounts real_peak(const Workload& workload) {
  std::vector<std::pair<Time, Amounts>> changes;
  for (const TraceJob& entry : workload.jobs) {
    for (std::size_t i = 0; i < entry.real_runs.size(); ++i) {
      const Task& task = entry.job.tasks[i];
      const Time span = entry.real_runs[i].span;
      if (span == 0) continue;
      const Amounts use =
          to_amounts(task.demand) * (task.instances * to_seconds(entry.durations[i]) / to_seconds(span));
      changes.emplace_back(entry.real_start(i), use);
      changes.emplace_back(entry.real_start(i) + span, use * -1);
    }
  }
  std::ranges::stable_sort(changes, {}, [](const auto& change) { return change.first; });
  Amounts used;
  Amounts peak;
  for (std::size_t i = 0; i < changes.size(); ++i) {
    used += changes[i].second;
    if (i + 1 == changes.size() || changes[i + 1].first != changes[i].first)
      peak += at_least_zero(used - peak);
  }
  return peak;
}

/// Takes nodes from the later clusters, or gives the first more, until there are `total`.
void keep_total(Federation& federation, std::int64_t total) {
  std::int64_t excess = static_cast<std::int64_t>(federation.node_count()) - total;
  for (std::size_t i = federation.clusters.size(); i-- > 1 && excess > 0;) {
    std::int32_t& count = federation.clusters[i].groups.front().count;
    const auto taken = static_cast<std::int32_t>(std::min<std::int64_t>(count - 1, excess));
    count -= taken;
    excess -= taken;
  }
  if (excess < 0) federation.clusters.front().groups.front().count -= static_cast<std::int32_t>(excess);
}

}  // namespace

Federation size_federation(const Workload& workload, std::int64_t clusters) {
  Amounts work;
  Resources largest_task;
  double span = to_seconds(workload.jobs.back().job.submit - workload.jobs.front().job.submit);
  for (const TraceJob& entry : workload.jobs) {
    work += entry.work();
    span = std::max(span, 2 * to_seconds(entry.least_completion()));
    for (const Task& task : entry.job.tasks) largest_task = most_of(largest_task, task.demand);
  }
  const bool knows_peak = workload.has_real_starts();
  const Amounts needed = knows_peak ? real_peak(workload) : work * (span > 0 ? 1 / (kLoad * span) : 0);
  const Resources node = node_for(needed, largest_task, clusters);
  const double most_nodes = std::min(kMaxNodes / 2.0, 0x1p61 / static_cast<double>(node.memory));
  const double nodes = std::min(dominant_share(needed, node), most_nodes);

  // The first cluster is twice the size of the last.
  Federation federation;
  const auto count = static_cast<double>(clusters);
  for (std::int64_t i = 0; i < clusters; ++i) {
    const double weight = clusters > 1 ? 2 - (static_cast<double>(i) / (count - 1)) : 1.5;
    const auto size = static_cast<std::int32_t>(std::max(1.0, std::round(nodes * weight / (1.5 * count))));
    federation.clusters.push_back({fmt::format("c{}", i), {{"node", size, node}}});
  }
  std::int32_t& first = federation.clusters.front().groups.front().count;
  first = std::max(first, static_cast<std::int32_t>(std::min(nodes_for_gangs(workload, node), most_nodes)));
  if (knows_peak) keep_total(federation, static_cast<std::int64_t>(std::ceil(nodes - 1e-6)));
  return federation;
}

}  // namespace fedsched
