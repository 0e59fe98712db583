#pragma once

#include <map>

#include "common/model/gang.hpp"
#include "local/daemon/cluster_store.hpp"
#include "local/executors/executor.hpp"
#include "local/nodes/launch.hpp"

namespace fedsched {

/// A JobProgress tracks one attempt of a job in a cluster: which instances wait, run or are done, and how
/// often each has been tried. It decides on retries and on when a gang must stop. It does no I/O, and a
/// restarted agent rebuilds it from the stored runs. Only the local daemon's loop thread may call it.
class JobProgress {
 public:
  /// A run that holds resources on its node. A member of a gang holds them until the whole gang has ended.
  struct Active {
    RunRecord record;
    LaunchId launch = 0;
    /// Of its instance, before this run.
    InstanceHistory history = {};
  };
  /// By task and instance.
  using Actives = std::map<std::pair<TaskIndex, std::int32_t>, Active>;

  /// What the end of a run means.
  struct Consequence {
    enum class Kind : std::uint8_t {
      /// Nothing follows yet, since other members of the gang still run.
      kNone,
      /// The run is the first of its gang not to succeed, so the others must stop.
      kStopGang,
      /// The run, or its whole gang, has succeeded, or has failed for good within the job's `max_failed`.
      kDone,
      /// The run, or its whole gang, waits for another try.
      kRetry,
      /// No retry is left, so the job fails.
      kFailed
    };

    Kind kind = Kind::kNone;
    /// With kDone, kRetry and kFailed: the launches of the run, or of its whole gang.
    std::vector<LaunchId> freed;
  };

  explicit JobProgress(const ClusterStore::Stored& stored);

  [[nodiscard]] Attempt attempt() const { return delivery_.attempt; }
  [[nodiscard]] const JobSpec& spec() const { return *delivery_.spec; }
  [[nodiscard]] const Job& job() const { return delivery_.spec->job; }
  /// The command that gives this attempt to a LocalAgent.
  [[nodiscard]] Assign assignment() const;
  /// What the agent reserves for an instance.
  [[nodiscard]] const Resources& demand(TaskIndex task) const { return planned_->tasks[task].demand; }
  /// Raises a task's `demand` for the next `assignment`. Returns false if it is that large already.
  bool raise_demand(TaskIndex task, const Resources& least);
  /// Keeps a task off a node that does not suit it, and within `admitted`, from the next `assignment` on.
  /// Returns false, and lifts these limits again, if the task then fits none of `nodes` or too many have
  /// refused.
  bool avoid_node(TaskIndex task, const std::string& node, Selector admitted,
                  const std::vector<NodeGroup>& nodes);

  /// Whether a pod has ever got a node.
  [[nodiscard]] bool is_under_way() const { return is_under_way_ || has_results(); }
  /// Returns whether that is news.
  bool note_under_way() { return !std::exchange(is_under_way_, true); }
  /// Whether any instance has succeeded or any run has failed.
  [[nodiscard]] bool has_results() const { return tally_.succeeded > 0 || last_failed_.result.has_value(); }
  /// When the first run started; kNever until then.
  [[nodiscard]] Time started() const { return started_; }
  [[nodiscard]] bool succeeded() const { return unfinished_ == 0; }
  [[nodiscard]] bool meets_success_rule() const;
  [[nodiscard]] bool stopping() const { return verdict_.has_value(); }
  [[nodiscard]] bool ended() const { return active_.empty() && (stopping() || succeeded()); }

  [[nodiscard]] Actives& active() { return active_; }
  /// Returns null unless this very try has started and has no result yet.
  [[nodiscard]] Active* running(const RunId& id);
  [[nodiscard]] bool must_stop(const Active& run) const {
    return stopping() || run.record.preemption || groups_[tasks_[run.record.id.task].group].broken;
  }
  [[nodiscard]] RunRequest request_for(const Active& run) const;

  [[nodiscard]] const Tally& tally() const { return tally_; }
  /// The same, with its spending.
  [[nodiscard]] Tally tally_at(Time now) const;
  /// Whether the global agent needs the tally, since the attempt's start and end do not imply it.
  [[nodiscard]] bool has_tally() const {
    return job().tasks.size() > 1 || job().tasks.front().instances > 1 || !tally_.preemptions.empty() ||
           !first_ended_.empty() || rate_.cost > 0;
  }
  /// Whether instances that were preempted here wait.
  [[nodiscard]] bool is_displaced() const;
  // These count each task's instances.
  [[nodiscard]] std::vector<std::int32_t> waiting_counts() const;
  [[nodiscard]] std::vector<std::int32_t> active_counts() const;

  /// The id of the task's next run, retries first. The task must have a waiting instance.
  [[nodiscard]] RunId next_run(TaskIndex task) const;
  Active& note_start(const RunRecord& run);
  void note_preemption(Active& run, const PreemptionCause& cause);
  /// The run must be `running`.
  Consequence note_end(const RunId& id, const RunResult& result);
  /// Marks the attempt as stopping. The verdict is how it will end, unless all its instances still succeed.
  void set_verdict(const AttemptEnd& verdict) { verdict_ = verdict; }
  /// The verdict that says why the job fails, after a consequence of kFailed.
  [[nodiscard]] AttemptEnd failure() const;

  /// Up to kMostRunsListed runs: the one that failed the job, the latest to fail if any instance has failed
  /// for good, then the active ones, then the first to end.
  [[nodiscard]] std::vector<RunRecord> listed_runs() const;
  /// How the attempt went, once it has `ended`.
  [[nodiscard]] AttemptEnd outcome() const;

 private:
  struct TaskState {
    /// The instances that wait for a try, by their first numbers.
    std::map<std::int32_t, InstanceRange> waiting;
    std::size_t group = 0;
    std::int32_t active = 0;
    std::int32_t succeeded = 0;
    /// The total run time of the instances that succeeded.
    double seconds = 0;
    /// All its tries that have failed, for instances that share their retries.
    std::int32_t failures = 0;
    TaskUse use;
    std::vector<std::string> avoided_nodes;
  };
  /// The current try of tasks that start together. Only a gang's lasts from one run's end to the next.
  struct GroupState {  // NOLINT(bugprone-exception-escape): moving the members never allocates
    Members members;
    std::int32_t running = 0;
    /// Whether a run has ended without success.
    bool broken = false;
    /// The first of the tasks with a run that has failed by its own fault.
    std::optional<TaskIndex> failed_task = std::nullopt;
    /// The same for a run that the cluster has cut short.
    std::optional<TaskIndex> disrupted_task = std::nullopt;
    /// The harshest handling of any of those runs.
    RunResult::Handling handling = RunResult::Handling::kIgnore;
  };

  void replay(std::vector<RunRecord> runs);
  /// Removes the runs of one finished try, a single run or a gang, from the active ones.
  Consequence release(const std::vector<Actives::iterator>& runs, GroupState& group);
  /// Charges a broken try to a task's retries, if it counts as a failure. Returns kRetry, kDone or kFailed.
  Consequence::Kind judge(const GroupState& broken, InstanceHistory& history, std::int64_t instances);
  /// Notes that a run begins to spend at that time or, with the sign -1, that it stops.
  void change_spending(const RunRecord& run, Time time, double sign);
  void count_success(const RunId& id, std::int64_t change);
  [[nodiscard]] InstanceRanges waiting() const;

  Deliver delivery_;
  /// The job with its raised demands and narrowed selectors.
  JobPtr planned_;
  Time received_;
  std::optional<AttemptEnd> verdict_;
  std::vector<TaskState> tasks_;
  std::vector<GroupState> groups_;
  Actives active_;
  Tally tally_;
  /// By a time, the runs have spent `offset_` plus `rate_` times the seconds since `received_`.
  Spending offset_;
  Spending rate_;
  std::int64_t unfinished_ = 0;
  /// For each success rule, how many of its instances have succeeded.
  std::vector<std::int64_t> successes_;
  bool is_under_way_ = false;
  Time started_ = kNever;
  Time last_end_ = 0;
  /// The first runs to end, up to kMostRunsListed.
  std::vector<RunRecord> first_ended_;
  /// The latest run to fail, and the latest that the cluster cut short.
  RunRecord last_failed_;
  RunRecord last_disrupted_;
};

}  // namespace fedsched
