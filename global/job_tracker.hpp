#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "common/scheduling/starvation_tracker.hpp"
#include "global/preemption/contender_index.hpp"
#include "global/rules/dispatch_rules.hpp"
#include "global/split_jobs.hpp"

namespace fedsched {

/// A TrackedJob is an unfinished job as the global agent knows it: where it is, and where it is going.
struct TrackedJob {
  /// A job is held, then sent, then started. A recall, an eviction or a preemption makes it held again.
  enum class Stage : std::uint8_t { kHeld, kSent, kRecalled, kStarted };

  RoutedJob routed;
  Stage stage = Stage::kHeld;
  /// The cluster that has the job, unless it is held.
  ClusterId cluster = 0;
  Time started = 0;
  /// Whether the job has been picked to migrate, which happens at most once.
  bool migrates = false;
  /// The number of its last Assign among the cluster's commands.
  std::uint64_t command = 0;
  /// Where the job goes if a recall or an eviction succeeds, and what for.
  std::optional<ClusterId> destination;
  Purpose purpose = Purpose::kRun;
  /// The recalls are counted in bursts: how many bursts there have been, when the last ends, and how many
  /// recalls it has had.
  std::int32_t bursts = 0;
  Time burst_end = 0;
  std::int32_t recalls = 0;
  /// How often the job's reservation has moved since it began to starve.
  std::int32_t starving_moves = 0;
};

/// The JobTracker owns the global agent's unfinished jobs and moves each from stage to stage.
///
/// Other classes index the jobs: DispatchRules the held ones, and each ClusterView those that wait in its
/// cluster. Every change of stage goes through the tracker, which keeps those indexes in step. It also keeps
/// the starvation clocks and the past run times. Of a split job it tracks only the pieces. It sends no
/// command.
class JobTracker {
 public:
  /// Changes the facts by which a job is indexed, at a moment when no index holds the job.
  using Revision = std::function<void(RoutedJob&)>;

  /// `clusters` and `rules` must outlive it. `max_wait` is for jobs that set none of their own. `reassess`
  /// works out anew all that depends on a job's instances and on the clusters.
  JobTracker(std::vector<ClusterView>& clusters, DispatchRules& rules, std::optional<Time> max_wait,
             Revision reassess)
      : clusters_(clusters),
        rules_(rules),
        max_wait_(max_wait),
        reassess_(std::move(reassess)),
        in_clusters_(clusters.size()) {}

  [[nodiscard]] bool empty() const { return jobs_.empty() && splits_.size() == 0; }
  /// Returns the jobs' ids, ascending.
  [[nodiscard]] std::vector<JobId> ids() const;
  [[nodiscard]] TrackedJob& at(JobId id) { return jobs_.at(id); }
  /// Returns null for an unknown job.
  [[nodiscard]] const TrackedJob* find(JobId id) const;
  /// Returns the job if it waits in that cluster and is not being recalled, and else null.
  [[nodiscard]] const RoutedJob* unstarted_at(JobId id, ClusterId cluster) const;
  /// Of the jobs running in `from` that may migrate to `to`, returns the one that started last, or null.
  [[nodiscard]] TrackedJob* latest_migratable(ClusterId from, ClusterId to);
  [[nodiscard]] std::size_t open_recalls() const { return open_recalls_; }
  [[nodiscard]] std::int64_t migrations() const { return migrations_; }

  [[nodiscard]] RunTimePredictor& predictor() { return predictor_; }
  [[nodiscard]] const RunTimePredictor& predictor() const { return predictor_; }
  /// Sets whether the predictor hears of the jobs' starts and ends.
  void learn_run_times(bool learns) { learns_ = learns; }
  [[nodiscard]] Time overtaken_at(JobId id) const { return starvation_.overtaken_at(id); }
  [[nodiscard]] SplitJobs& splits() { return splits_; }
  [[nodiscard]] const SplitJobs& splits() const { return splits_; }
  [[nodiscard]] const ContenderIndex& contenders() const { return contenders_; }
  /// From now on, keeps the unstarted jobs in `contenders`.
  void index_contenders();

  /// `overtaken` is when the job was first overtaken, if it already has been.
  void add_held(RoutedJob job, Time overtaken = kNever);
  /// Adds a job that a cluster already has. `started` is kNever if it waits there.
  void add_dispatched(RoutedJob job, ClusterId cluster, Time started);
  /// Makes a held job due at a cluster; see `take_moves`.
  void direct(JobId id, ClusterId cluster, Purpose purpose);
  /// Forgets a job or a piece, wherever it is. A piece counts as having ended.
  void remove(JobId id);
  /// Leaves a held piece its first `count` instances, and holds the rest as a new piece.
  void divide(TrackedJob& piece, std::int32_t count);

  /// Moves a held job to a cluster, and returns the command that tells the cluster so.
  [[nodiscard]] Assign mark_sent(TrackedJob& job, ClusterId cluster, Purpose purpose);
  void mark_recalled(TrackedJob& job);
  /// Follows the jobs that a cluster reports returned, started, evicted and finished.
  void apply(ClusterId cluster, const Report& report);
  /// Holds a job again that its cluster no longer has. If `remaining` is given, the rest has ended.
  void take_back(JobId id, InstanceRanges remaining);
  void revise(TrackedJob& job, const Revision& revision);
  /// Returns the jobs that have come back from one cluster and are due at another, each once.
  [[nodiscard]] std::vector<std::pair<JobId, ClusterId>> take_moves() { return std::exchange(moves_, {}); }

  /// Notes that the cluster's recalls will never be answered.
  void note_disconnect(ClusterId cluster);
  /// Notes that the cluster's commands are counted from 0 again.
  void note_join(ClusterId cluster);

  /// Returns when the next job begins to starve, or kNever.
  [[nodiscard]] Time next_starvation() const { return starvation_.next_due(); }
  void mark_starving(Time now);

  /// Returns when the next job's `fixed_until` comes, or kNever. That job may have ended since.
  [[nodiscard]] Time next_burst() const { return bursts_.empty() ? kNever : bursts_.begin()->first; }
  /// Returns each job once whose `fixed_until` has come, and then null.
  TrackedJob* pop_burst(Time now);

 private:
  TrackedJob& reported_by(ClusterId cluster, JobId id);
  /// Tells the rules of the jobs that the cluster has now had, and has not started.
  void note_waiting(ClusterId cluster, std::uint64_t acknowledged);
  void note_promised(ClusterId cluster, const std::vector<JobId>& promised);
  /// Takes the job out of the index in which it waits.
  void detach(TrackedJob& job);
  void hold_again(TrackedJob& job);
  void time_burst(const RoutedJob& job);
  /// The limit that a user has set for the job, if any.
  [[nodiscard]] std::optional<Time> max_wait(const Job& job) const {
    return job.max_wait ? job.max_wait : max_wait_;
  }
  /// Starts the job's starvation clock, and sets its `paced`.
  void begin_wait(RoutedJob& job, Time overtaken = kNever);

  std::vector<ClusterView>& clusters_;
  DispatchRules& rules_;
  std::optional<Time> max_wait_;
  Revision reassess_;
  Time now_ = 0;
  std::unordered_map<JobId, TrackedJob> jobs_;
  /// Times the jobs that have not started.
  StarvationTracker starvation_;
  std::set<std::pair<Time, JobId>> bursts_;
  RunTimePredictor predictor_;
  bool learns_ = false;
  SplitJobs splits_;
  ContenderIndex contenders_;
  struct InCluster {
    /// The jobs that it has not acknowledged, each with the number of its command.
    std::deque<std::pair<std::uint64_t, JobId>> in_transit;
    /// As it last reported them.
    std::vector<JobId> promised;
  };
  std::vector<InCluster> in_clusters_;
  std::vector<std::pair<JobId, ClusterId>> moves_;
  std::size_t open_recalls_ = 0;
  std::int64_t migrations_ = 0;
};

}  // namespace fedsched
