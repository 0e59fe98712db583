#pragma once

#include <algorithm>
#include <vector>

#include "common/model/federation.hpp"
#include "common/model/job_profile.hpp"
#include "common/model/pieces.hpp"
#include "common/scheduling/pools.hpp"
#include "common/scheduling/queue_shares.hpp"
#include "global/prediction/prediction.hpp"

namespace fedsched {

/// A RoutedJob is a job together with what the global agent has worked out about it, which is what routers
/// see.
struct RoutedJob {
  JobPtr job;
  /// For a piece, or a job that has run before: the instances that it has to run. Otherwise empty.
  InstanceRanges remaining = {};
  Prediction prediction = {};
  JobProfile profile = {};
  /// The clusters that can ever hold it and are in service, ascending. Never empty: see `stranded`.
  const std::vector<ClusterId>* eligible = nullptr;
  /// The same number for all jobs with the same eligible clusters.
  std::uint32_t eligibility = 0;
  /// The eligible clusters that the job prefers.
  std::vector<ClusterId> preferred = {};
  /// The pool of its first task, over the nodes of all the clusters that it is allowed in.
  PoolId pool = 0;
  /// Its queue's id in the QueueLedger.
  QueueId queue = 0;
  /// Its expected work, as seconds of the whole federation at its dominant share.
  double size = 0;
  /// Its rank by the policy's order, lower first, and whether the order wants room reserved for it.
  double rank = 0;
  bool reserves = false;
  /// Whether later jobs have been starting past it for longer than its `max_wait`.
  bool starving = false;
  /// Whether that is the default limit, and not one that a user has set.
  bool paced = false;
  /// Whether none of its clusters is in service. `eligible` then lists them all, and no router sees the job.
  bool stranded = false;
  // These three are as in a Standing.
  bool preemptible = false;
  bool firm = false;
  bool resumes = false;
  /// Whether its cluster is making room for it by preemption, so that it must stay there.
  bool promised = false;
  /// Above 0 while `job` is a copy that excludes elastic nodes: when that ends.
  Time fixed_until = 0;

  [[nodiscard]] JobId id() const { return job->id; }
  [[nodiscard]] bool may_go_to(ClusterId cluster) const {
    return std::ranges::binary_search(*eligible, cluster);
  }
  [[nodiscard]] Tier tier() const {
    return starving ? starving_tier(whole_of(id())) : priority_tier(job->priority);
  }
  [[nodiscard]] const Unit& first_unit() const { return profile.first_units.front(); }
  [[nodiscard]] const Task& first_task() const { return first_unit().task(); }
  /// How many of its first unit could run at once.
  [[nodiscard]] std::int32_t first_units_wanted() const {
    const Task& task = first_task();
    return task.gang ? 1 : std::min({task.instances, task.parallelism, profile.most_instances});
  }
  /// Whether it is a piece that can be divided further.
  [[nodiscard]] bool is_divisible() const { return is_piece(id()) && first_units_wanted() > 1; }
  /// A job that starts whole adds nothing to a cluster's backlog, so it may use the room that is free beside
  /// one. Returns how many instances must fit on a node for that: any one of a gang, or all of a few. Returns
  /// 0 for a job with several tasks that start apart, or with many instances.
  [[nodiscard]] std::int32_t together_if_whole() const {
    constexpr std::int32_t kFew = 8;
    const Task& task = first_task();
    if (job->tasks.size() > first_unit().parts.size()) return 0;
    if (task.gang) return 1;
    return profile.most_instances <= kFew ? profile.most_instances : 0;
  }
};

}  // namespace fedsched
