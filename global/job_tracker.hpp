#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "common/scheduling/starvation_tracker.hpp"
#include "global/rules/dispatch_rules.hpp"
#include "global/run_time_predictor.hpp"

namespace fedsched {

/// A TrackedJob is an unfinished job as the global agent knows it: where it is, and where it is going.
struct TrackedJob {
  /// A job is held, then sent, then started. A recall or an eviction makes it held again.
  enum class Stage : std::uint8_t { kHeld, kSent, kRecalled, kStarted };

  RoutedJob routed;
  Stage stage = Stage::kHeld;
  /// The cluster that has the job, unless it is held.
  ClusterId cluster = 0;
  Time started = 0;
  /// Whether the job has been picked to migrate, which happens at most once, and what was left of it.
  bool migrates = false;
  std::vector<InstanceRange> remaining;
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
/// the starvation clocks and the past run times. It sends no command.
class JobTracker {
 public:
  /// Changes the facts by which a job is indexed, at a moment when no index holds the job.
  using Revision = std::function<void(RoutedJob&)>;

  /// `clusters` and `rules` must outlive it. `max_wait` is for jobs that set none of their own.
  JobTracker(std::vector<ClusterView>& clusters, DispatchRules& rules, std::optional<Time> max_wait)
      : clusters_(clusters), rules_(rules), max_wait_(max_wait), in_transit_(clusters.size()) {}

  [[nodiscard]] std::size_t size() const { return jobs_.size(); }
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

  void add_held(RoutedJob job);
  /// Adds a job that a cluster already has.
  void add_dispatched(RoutedJob job, ClusterId cluster, bool started);
  void remove(JobId id);

  /// Moves a held job to a cluster, and returns the command that tells the cluster so.
  [[nodiscard]] Assign mark_sent(TrackedJob& job, ClusterId cluster, Purpose purpose);
  void mark_recalled(TrackedJob& job);
  /// Follows the jobs that a cluster reports returned, started, evicted and finished.
  void apply(ClusterId cluster, const Report& report);
  /// Revises a job that its cluster no longer has, and holds it again.
  void take_back(JobId id, const Revision& revision);
  void revise(TrackedJob& job, const Revision& revision) { rules_.revise(job.routed, job.cluster, revision); }
  /// Returns the jobs that have come back from one cluster and are due at another, each once.
  [[nodiscard]] std::vector<std::pair<JobId, ClusterId>> take_moves() { return std::exchange(moves_, {}); }

  /// Notes that the cluster's recalls will never be answered.
  void note_disconnect(ClusterId cluster);
  /// Notes that the cluster's commands are counted from 0 again.
  void note_join(ClusterId cluster);

  /// Returns when the next job begins to starve, or kNever.
  [[nodiscard]] Time next_starvation() const { return starvation_.next_due(); }
  void mark_starving(Time now);

 private:
  TrackedJob& reported_by(ClusterId cluster, JobId id);
  /// Tells the rules of the jobs that the cluster has now had, and has not started.
  void note_waiting(ClusterId cluster, std::uint64_t acknowledged);
  /// Takes the job out of the index in which it waits.
  void detach(TrackedJob& job);
  void hold_again(TrackedJob& job);
  /// The limit that a user has set for the job, if any.
  [[nodiscard]] std::optional<Time> max_wait(const Job& job) const {
    return job.max_wait ? job.max_wait : max_wait_;
  }
  /// Starts the job's starvation clock, and sets its `paced`.
  void begin_wait(RoutedJob& job);

  std::vector<ClusterView>& clusters_;
  DispatchRules& rules_;
  std::optional<Time> max_wait_;
  Time now_ = 0;
  std::unordered_map<JobId, TrackedJob> jobs_;
  /// Times the jobs that have not started.
  StarvationTracker starvation_;
  RunTimePredictor predictor_;
  /// By cluster: the jobs that it has not acknowledged, each with the number of its command.
  std::vector<std::deque<std::pair<std::uint64_t, JobId>>> in_transit_;
  std::vector<std::pair<JobId, ClusterId>> moves_;
  std::size_t open_recalls_ = 0;
  std::int64_t migrations_ = 0;
};

}  // namespace fedsched
