#pragma once

#include <map>
#include <optional>
#include <vector>

#include "global/controllers/control_loop.hpp"
#include "global/rules/queue_ledger.hpp"

namespace fedsched {

/// What the global agent lets the rules do, beyond what a router and a control loop may.
class DispatchContext : public ControlContext {
 public:
  /// Gives the router a round in which `held()` is just these jobs. They are `contested` if another class
  /// could take what is due to them.
  virtual void run_router(Router& router, const HeldJobs& jobs, bool contested) = 0;
  /// Sends a job over the router's head. Returns where it went, which its preference may have changed.
  virtual ClusterId force_send(const RoutedJob& job, ClusterId cluster) = 0;
  /// How many commands this round has.
  [[nodiscard]] virtual std::size_t command_count() const = 0;
  /// Recalls an unstarted job, and sends it to that cluster if it comes back.
  virtual void move(const RoutedJob& job, ClusterId to) = 0;
};

/// Whether a DispatchRules must be divided before it holds this job.
inline bool needs_classes(const RoutedJob& job) {
  return job.job->priority != 0 || job.queue != 0 || !job.job->preferred_clusters.empty() || job.stranded;
}

/// Makes priority, fair share and reservations hold at the global level, whatever the router does.
///
/// The router is shown the held jobs one *class*, a priority and a queue, at a time, in the order of their
/// precedence. A job that the router would leave behind less entitled work is sent over its head to a
/// cluster, where the local agent's rules protect it. Until `divide` is called, all jobs are one class.
class DispatchRules {
 public:
  /// `ledger` must outlive it. `reserves` is the order's.
  DispatchRules(const QueueLedger& ledger, std::vector<JobRank> views, std::size_t clusters, bool reserves);

  [[nodiscard]] const HeldJobs& all() const { return all_; }
  [[nodiscard]] bool divided() const { return divided_; }
  void divide(std::span<const ClusterView> clusters);
  void add_cluster() {
    claims_.emplace_back();
    queued_.emplace_back();
  }

  /// A held job's facts may change only between a `release` and a `hold`.
  void hold(const RoutedJob& job);
  void release(const RoutedJob& job);
  /// Where a job goes that is sent to `chosen`: rather to a cluster that it prefers, or, if its class is
  /// `contested`, to one that a less entitled job would else get.
  [[nodiscard]] ClusterId target_for(const RoutedJob& job, ClusterId chosen, bool contested,
                                     std::span<const ClusterView> clusters) const;
  void note_assign(const RoutedJob& job, ClusterId cluster);
  /// It has started, or has come back.
  void note_dequeue(const RoutedJob& job, ClusterId cluster);

  /// One round.
  void route(Router& router, DispatchContext& context);
  /// The first job that a router could be shown; null if there is none.
  [[nodiscard]] const RoutedJob* first() const;
  /// Whether its queue already wants the whole quota of something that it needs.
  [[nodiscard]] bool over_quota(const RoutedJob& job) const { return over_quota(class_of(job)); }

 private:
  struct Class {
    Tier tier = 0;
    QueueLedger::Number queue = 0;
    /// A bit for each resource that it wants and its queue has a quota of.
    unsigned limited = 0;

    friend auto operator<=>(const Class&, const Class&) = default;
  };
  using Classes = std::map<Class, HeldJobs>;

  /// A job that was sent over the router's head, and has not started.
  struct Forced {
    const RoutedJob* job;
    ClusterId cluster;
    bool moved = false;
  };
  struct Queued {
    Amounts demand;
    std::int64_t jobs = 0;
  };

  [[nodiscard]] Class class_of(const RoutedJob& job) const;
  [[nodiscard]] bool over_quota(const Class& key) const {
    return (ledger_.exhausted(key.queue, key.tier) & key.limited) != 0;
  }
  /// The first classes that have jobs, in the order of their precedence.
  [[nodiscard]] std::vector<const Classes::value_type*> classes_in_order() const;

  // Each of these returns whether it has acted.
  bool claim_for_starving(DispatchContext& context);
  bool move_to_room(DispatchContext& context);
  bool claim_for_first(const HeldJobs& jobs, DispatchContext& context);
  /// Sends it to get a reservation, unless all its clusters have a claim that is as strong.
  bool claim(const RoutedJob& job, DispatchContext& context);

  /// Whether a job of this job's tier or an earlier one is in that cluster for a reservation.
  [[nodiscard]] bool is_claimed(ClusterId cluster, const RoutedJob& job) const;
  void route_classes(Router& router, DispatchContext& context);
  /// Sends jobs to wait in clusters whose own queues would else go first with less right.
  void join_queues(const Classes::value_type& jobs, DispatchContext& context);
  /// The share of the cluster that waits there with at least this class's right; nothing if none has less.
  [[nodiscard]] std::optional<double> contest(const Class& key, ClusterId id,
                                              const ClusterView& cluster) const;
  /// Whether jobs of a lower priority or another queue wait in some cluster.
  [[nodiscard]] bool has_queued_rival(const Class& key) const;
  /// What a cluster's unstarted jobs of this class or a higher priority want.
  [[nodiscard]] Amounts queued_with_right(const Class& key, ClusterId cluster) const;
  /// Returns where it went.
  ClusterId force(const RoutedJob& job, ClusterId cluster, DispatchContext& context);

  const QueueLedger& ledger_;
  std::vector<JobRank> views_;
  bool reserves_;
  HeldJobs all_;
  HeldJobs none_;
  bool divided_ = false;
  Classes classes_;
  /// Those that have been emptied in this round.
  std::vector<Class> emptied_;
  std::map<JobId, const RoutedJob*> starving_;
  std::map<JobId, Forced> forced_;
  /// By cluster: the jobs that are there for a reservation.
  std::vector<std::vector<const RoutedJob*>> claims_;
  /// By cluster: its unstarted jobs by tier and queue.
  std::vector<std::map<std::pair<Tier, QueueLedger::Number>, Queued>> queued_;
};

}  // namespace fedsched
