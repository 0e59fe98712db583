#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "global/cluster_view.hpp"
#include "global/rules/queue_ledger.hpp"

namespace fedsched {

/// Admission decides whether the federation can ever run a job, and in which clusters.
///
/// It fills in a RoutedJob's eligible clusters, pool and queue, and whether it is preemptible or firm. Jobs
/// with the same eligible clusters share one list, which the Admission owns, so it must outlive them.
class Admission {
 public:
  /// The clusters and the ledger must outlive it.
  Admission(const std::vector<ClusterView>& clusters, QueueLedger& ledger, const PreemptionRules& rules)
      : clusters_(clusters), ledger_(ledger), max_preemptions_(rules.max_preemptions) {}

  /// Fills in where a new job, which has its profile, may go, or returns why it can never run.
  [[nodiscard]] std::optional<std::string> admit(RoutedJob& job);
  /// The same, but the job's queue is left out, and stays unknown if it is new.
  [[nodiscard]] std::optional<std::string> refusal(RoutedJob& job);
  /// Admits a job that `cluster` already has. The federation may have changed since the job was
  /// sent; if the job would be refused now, it stays where it is.
  void admit_dispatched(RoutedJob& job, ClusterId cluster);
  /// Returns why the job's queue would refuse it, whatever nodes there are.
  [[nodiscard]] std::optional<std::string> objection_of_queue(const Job& job) const;
  /// Finds an admitted job's eligible clusters anew. If no cluster can hold the job any more, it is stranded.
  void review(RoutedJob& job);

  /// For this job and its pieces, these clusters count as out of service from their next review on.
  void set_bars(JobId id, std::vector<ClusterId> barred);

 private:
  /// Returns false, and changes nothing, if no cluster can ever hold the job.
  bool find_eligible(RoutedJob& job);
  void classify(RoutedJob& job) const;
  void set_eligible(RoutedJob& job, std::vector<ClusterId> eligible);

  const std::vector<ClusterView>& clusters_;
  QueueLedger& ledger_;
  std::int32_t max_preemptions_;
  Pools pools_;
  std::map<JobId, std::vector<ClusterId>> bars_;
  /// For each kind of node in the federation, whether it suits the job at hand.
  std::vector<bool> suited_;
  /// Each set of eligible clusters that has occurred, and its number.
  std::map<std::vector<ClusterId>, std::uint32_t> eligibilities_;
};

}  // namespace fedsched
