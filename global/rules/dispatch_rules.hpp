// The global rules for who goes first, and where. They hold under every router. Their counterpart within a
// cluster is local/rules/start_rules.hpp.
#pragma once

#include <functional>
#include <vector>

#include "common/scheduling/order.hpp"
#include "global/rules/claims.hpp"
#include "global/rules/queue_ledger.hpp"
#include "global/rules/rivalry.hpp"

namespace fedsched {

/// DispatchRules keep the jobs that have not started, and run each round of routing. A round does the first
/// of these that it can:
///
/// 1. It moves a job that waits in a cluster to another that could start it now, or reserve for it sooner.
/// 2. If the first held job that could start would pass a pool's head that is protected against it, it
///    sends that head to claim a reservation.
/// 3. It gives the router a turn. If that leaves room idle, it sends the first job that could start.
/// 4. It sends jobs to queue in the clusters where their rivals wait.
///
/// Unless the router binds late, it may leave room idle, and a job moves only if it is stuck, or is a
/// piece.
class DispatchRules {
 public:
  /// `ledger` must outlive it.
  DispatchRules(const QueueLedger& ledger, std::vector<JobRank> views, std::size_t clusters);

  [[nodiscard]] const JobLine& held() const { return held_; }
  [[nodiscard]] bool over_quota(const RoutedJob& job) const { return ledger_.is_exhausted_for(job); }
  [[nodiscard]] bool has_claim(const RoutedJob& job) const { return claims_.has(job); }
  void renew(ClusterId cluster) { claims_.renew(cluster); }

  // A job is held, then perhaps sent, and then released from either. It must last until then.
  void hold(const RoutedJob& job);
  void note_sent(const RoutedJob& job, ClusterId cluster, Purpose purpose);
  /// Notes that the cluster has had the job, and has not started it.
  void note_waiting(const RoutedJob& job, ClusterId cluster) {
    waiting_.add(job, (2 * cluster) + (is_piece(job.id()) ? 1 : 0));
  }
  void note_reserved(const RoutedJob& job, ClusterId cluster) { claims_.add(job, cluster); }
  /// `cluster` is where the job was sent, if it was.
  void release(const RoutedJob& job, std::optional<ClusterId> cluster);
  /// Changes the facts by which a job is filed. `cluster` is where it is, unless it is held.
  void revise(RoutedJob& job, ClusterId cluster, const std::function<void(RoutedJob&)>& change);

  void route(Router& router, const Order& order, DispatchContext& context);
  /// Returns where a job really goes when a router picks `chosen`. If it `must_start`, or has rivals that
  /// would get the room, a cluster that is open to it wins. So do one that it prefers, one that spares or
  /// lowers the cost of elastic nodes, and one that keeps it off GPU nodes.
  [[nodiscard]] ClusterId target_for(const RoutedJob& job, ClusterId chosen, bool must_start,
                                     const RoutingContext& context) const;
  /// Returns how many of a divisible piece's instances go to the cluster.
  [[nodiscard]] static std::int32_t part_for(const RoutedJob& piece, ClusterId cluster,
                                             const RoutingContext& context);

 private:
  /// The first step of `target_for`: a job that has rivals, or must start, goes where it finds room.
  [[nodiscard]] ClusterId fair_target(const RoutedJob& job, ClusterId chosen, bool must_start,
                                      std::span<const ClusterView> clusters) const;
  void find_open_room(std::span<const ClusterView> clusters);
  // Each of these returns whether it has acted. `next` is the first held job that could start, or null.
  bool move_to_room(const RoutedJob* next, bool only_pieces, DispatchContext& context);
  static bool move_stuck_job(DispatchContext& context);
  /// If a protected head could start now, it becomes `next`.
  bool protect_heads(const RoutedJob*& next, const Order& order, DispatchContext& context);
  /// Does the same for a pool's oldest job, if a later one is about to pass it and the order's patience is
  /// over.
  bool protect_overdue(const RoutedJob*& next, const Order& order, DispatchContext& context);

  /// Sends the first held job if the federation is idle, as it is while a gang's nodes are parked, or if a
  /// router that does not bind late delays the job beside room that its rivals would get.
  void send_neglected_job(bool late, DispatchContext& context) const;

  const QueueLedger& ledger_;
  JobLine held_;
  /// The jobs that wait in a cluster.
  JobLine waiting_;
  /// How many pieces have been sent and have not started.
  std::int64_t sent_pieces_ = 0;
  Claims claims_;
  Rivalry rivalry_;
  /// Valid during a round.
  OpenRoom open_;
};

}  // namespace fedsched
