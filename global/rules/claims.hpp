#pragma once

#include <algorithm>
#include <vector>

#include "global/rules/dispatch_context.hpp"
#include "global/rules/queue_ledger.hpp"

namespace fedsched {

/// Claims put each reservation in the cluster where it comes soonest.
///
/// Only a cluster can plan a reservation, since only it knows its nodes. So a held job that needs one is sent
/// to a likely cluster, where it *claims* the reservation of its pool. If that is not soon, the other
/// clusters are asked when they could start the job, and it moves to one that offers an earlier time.
class Claims {
 public:
  /// `ledger` must outlive it.
  Claims(const QueueLedger& ledger, std::size_t clusters) : ledger_(ledger), clusters_(clusters) {}
  /// Notes a cluster that is new, or that has forgotten its last Inquiry.
  void renew(ClusterId cluster);

  /// Notes that an unstarted job is in that cluster for a reservation. It replaces the claim of its pool
  /// there.
  void add(const RoutedJob& job, ClusterId cluster);
  void remove(const RoutedJob& job, ClusterId cluster) { std::erase(clusters_[cluster].jobs, &job); }
  [[nodiscard]] const std::vector<const RoutedJob*>& in(ClusterId cluster) const {
    return clusters_[cluster].jobs;
  }
  [[nodiscard]] bool has(const RoutedJob& job) const {
    return std::ranges::any_of(
        clusters_, [&](const InCluster& cluster) { return std::ranges::count(cluster.jobs, &job) > 0; });
  }
  /// Whether a job of the same pool, and of the same tier or an earlier one, has a claim anywhere.
  [[nodiscard]] bool any_ahead_of(const RoutedJob& job, std::span<const ClusterView> clusters) const;

  // Each of these returns whether it has acted.
  /// Sends a held job to claim a reservation, unless each of its clusters has a claim that is ahead of it.
  bool make(const RoutedJob& job, DispatchContext& context) const;
  /// Moves one claim to where it comes sooner, or else asks the clusters for offers.
  bool improve(DispatchContext& context);

 private:
  struct InCluster {
    std::vector<const RoutedJob*> jobs;
    /// The subjects of the cluster's last Inquiry, and those that it is to have.
    std::vector<std::pair<JobId, Tier>> asked;
    std::vector<const RoutedJob*> to_ask;
  };

  [[nodiscard]] bool is_taken(ClusterId cluster, const ClusterView& view, const RoutedJob& job) const;
  bool move_if_sooner(const RoutedJob& job, ClusterId home, DispatchContext& context);
  bool inquire(ClusterId cluster, DispatchContext& context);

  const QueueLedger& ledger_;
  std::vector<InCluster> clusters_;
};

}  // namespace fedsched
