#pragma once

#include <map>
#include <utility>
#include <vector>

#include "global/rules/claims.hpp"
#include "global/rules/queue_ledger.hpp"

namespace fedsched {

/// Rivalry keeps a job from losing room to its *rivals*: work of a lower priority, or of another queue with
/// the same one. A cluster serves its own queue before it hears from the global agent, so a job must be in
/// that queue to compete with the rivals that wait there.
class Rivalry {
 public:
  /// `ledger` and `claims` must outlive it.
  Rivalry(const QueueLedger& ledger, const Claims& claims) : ledger_(ledger), claims_(claims) {}

  /// Counts a job that has not started, wherever it is. A `sign` of -1 takes it out again.
  void count(const RoutedJob& job, int sign);
  /// Counts such a job as waiting in a cluster, too.
  void count_in(ClusterId cluster, const RoutedJob& job, int sign);

  /// Whether a job that has not started is a rival of this one.
  [[nodiscard]] bool has_rival(const RoutedJob& job) const;
  /// Returns `chosen`, unless that has a cluster's worth more of the job's class waiting than another. Else
  /// one cluster could run out of the class, and serve its rivals, while it piles up in another.
  [[nodiscard]] ClusterId even_out(const RoutedJob& job, ClusterId chosen,
                                   std::span<const ClusterView> clusters) const;
  /// Sends held jobs to the clusters in which their rivals wait. A cluster may empty all at once, so it gets
  /// up to a cluster's worth of each class.
  void join_queues(const JobLine& held, DispatchContext& context) const;

 private:
  /// A priority's tier and a queue.
  using Class = std::pair<Tier, QueueId>;
  struct Waiting {
    Amounts demand;
    std::int64_t jobs = 0;
  };

  static Class class_of(const RoutedJob& job) { return {priority_tier(job.job->priority), job.queue}; }
  [[nodiscard]] bool has_rival_in(ClusterId cluster, const Class& own) const;
  /// Returns the demand of a cluster's unstarted jobs of this class or a higher priority, as a share of the
  /// cluster.
  [[nodiscard]] double supply(ClusterId cluster, const Resources& capacity, const Class& own) const;

  const QueueLedger& ledger_;
  const Claims& claims_;
  std::map<Class, std::int64_t> unstarted_;
  /// By cluster.
  std::vector<std::map<Class, Waiting>> waiting_;
};

}  // namespace fedsched
