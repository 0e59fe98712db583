// The global rules for who goes first: priority, fair share, reservations and protection from starvation.
// They hold under every router. Their counterpart within a cluster is local/rules/start_rules.hpp.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "global/controllers/control_loop.hpp"
#include "global/rules/queue_ledger.hpp"

namespace fedsched {

/// A DispatchContext adds what the rules may do to what a router and a control loop may.
class DispatchContext : public ControlContext {
 public:
  /// Gives the router a round in which `held()` is just these jobs. They are `contested` if another class
  /// could take what is due to them.
  virtual void run_router(Router& router, const HeldJobs& jobs, bool contested) = 0;
  /// Sends a job that the router did not choose. Returns where it went, which its preference may have
  /// changed.
  virtual ClusterId force_send(const RoutedJob& job, ClusterId cluster) = 0;
  /// Returns how many commands this round has.
  [[nodiscard]] virtual std::size_t command_count() const = 0;
  /// Recalls an unstarted job, and sends it to that cluster if it comes back.
  virtual void move(const RoutedJob& job, ClusterId to) = 0;
};

/// Whether the held jobs must be divided into classes before this one is held.
inline bool needs_classes(const RoutedJob& job) {
  return job.job->priority != 0 || job.queue != 0 || !job.job->preferred_clusters.empty() || job.stranded;
}

/// DispatchRules keeps the held jobs, and decides which of them the router may choose from.
///
/// The router is shown the held jobs one *class*, a priority and a queue, at a time, the most entitled class
/// first. A job that the router would leave behind less entitled work is *forced* to a
/// cluster, where the local agent's rules protect it. Until `divide` is called, all jobs are one class.
class DispatchRules {
 public:
  /// `ledger` must outlive it. `reserves` is whether the policy's order backfills behind a reservation.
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
  /// Returns where a job really goes when the router picks `chosen`. A cluster that the job prefers wins if
  /// it can start the job; and if the job's class is `contested`, so does one that a less entitled job would
  /// get.
  [[nodiscard]] ClusterId target_for(const RoutedJob& job, ClusterId chosen, bool contested,
                                     std::span<const ClusterView> clusters) const;
  void note_assign(const RoutedJob& job, ClusterId cluster);
  /// Notes that a job which was sent has started, or has come back.
  void note_dequeue(const RoutedJob& job, ClusterId cluster);

  /// Runs one round: the rules act, or else they let the router.
  void route(Router& router, DispatchContext& context);
  /// Returns the first job that a router could be shown, or null.
  [[nodiscard]] const RoutedJob* first() const;
  /// Whether the job's queue already wants its whole quota of a resource that the job needs.
  [[nodiscard]] bool over_quota(const RoutedJob& job) const { return over_quota(class_of(job)); }

 private:
  struct Class {
    Tier tier = 0;
    QueueLedger::Number queue = 0;
    /// A bit for each resource that the class's jobs want and their queue has a quota of.
    unsigned limited = 0;

    friend auto operator<=>(const Class&, const Class&) = default;
  };
  using Classes = std::map<Class, HeldJobs>;

  /// A job that was forced to a cluster, and has not started.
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
  /// Returns the first classes that have jobs, the most entitled first.
  [[nodiscard]] std::vector<const Classes::value_type*> classes_in_order() const;

  // Each of these returns whether it has acted.
  bool claim_for_starving(DispatchContext& context);
  bool move_to_room(DispatchContext& context);
  bool claim_for_first(const HeldJobs& jobs, DispatchContext& context);
  /// Sends the job to a cluster to get a reservation there, unless each of its clusters is claimed by a job
  /// that is as entitled.
  bool claim(const RoutedJob& job, DispatchContext& context);

  /// Whether a job of this job's tier or an earlier one is in that cluster for a reservation.
  [[nodiscard]] bool is_claimed(ClusterId cluster, const RoutedJob& job) const;
  void route_classes(Router& router, DispatchContext& context);
  /// Sends jobs to wait in clusters whose own queues would else go first with less right.
  void join_queues(const Classes::value_type& jobs, DispatchContext& context);
  /// Returns the demand that waits in the cluster and is as entitled as this class, as a share of the
  /// cluster; or nothing if no less entitled job waits there.
  [[nodiscard]] std::optional<double> contest(const Class& key, ClusterId id,
                                              const ClusterView& cluster) const;
  /// Whether jobs of a lower priority or another queue wait in some cluster.
  [[nodiscard]] bool has_queued_rival(const Class& key) const;
  /// Returns the demand of a cluster's unstarted jobs of this class or a higher priority.
  [[nodiscard]] Amounts queued_with_right(const Class& key, ClusterId cluster) const;
  /// Returns where the job went.
  ClusterId force(const RoutedJob& job, ClusterId cluster, DispatchContext& context);

  const QueueLedger& ledger_;
  std::vector<JobRank> views_;
  bool reserves_;
  HeldJobs all_;
  HeldJobs none_;
  bool divided_ = false;
  Classes classes_;
  /// The classes that have been emptied in this round.
  std::vector<Class> emptied_;
  std::map<JobId, const RoutedJob*> starving_;
  std::map<JobId, Forced> forced_;
  /// By cluster: the jobs that are there for a reservation.
  std::vector<std::vector<const RoutedJob*>> claims_;
  /// By cluster: its unstarted jobs by tier and queue.
  std::vector<std::map<std::pair<Tier, QueueLedger::Number>, Queued>> queued_;
};

}  // namespace fedsched
