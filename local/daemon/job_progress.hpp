#pragma once

#include <map>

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
      /// The run, or its whole gang, has succeeded.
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
  /// Whether any instance has succeeded or any run has failed.
  [[nodiscard]] bool has_results() const {
    return unfinished_ < job().instances() || last_failed_.result.has_value();
  }
  /// When the first run started; kNever until then.
  [[nodiscard]] Time started() const { return started_; }
  [[nodiscard]] bool succeeded() const { return unfinished_ == 0; }
  [[nodiscard]] bool stopping() const { return verdict_.has_value(); }
  [[nodiscard]] bool ended() const { return active_.empty() && (stopping() || succeeded()); }

  [[nodiscard]] Actives& active() { return active_; }
  /// Returns null unless this very try has started and has no result yet.
  [[nodiscard]] Active* running(const RunId& id);
  [[nodiscard]] bool must_stop(const Active& run) const {
    return stopping() || tasks_[run.record.id.task].broken;
  }
  [[nodiscard]] RunRequest request_for(const RunRecord& run) const {
    return {run.id, delivery_.spec, run.node, run.devices, run.start, run.node_name};
  }
  // These count each task's instances.
  [[nodiscard]] std::vector<std::int32_t> waiting_counts() const;
  [[nodiscard]] std::vector<std::int32_t> active_counts() const;

  /// The id of the task's next run, retries first. The task must have a waiting instance.
  [[nodiscard]] RunId next_run(TaskIndex task) const;
  Active& note_start(const RunRecord& run);
  /// The run must be `running`.
  Consequence note_end(const RunId& id, const RunResult& result);
  /// Marks the attempt as stopping. The verdict is how it will end, unless all its instances still succeed.
  void set_verdict(const AttemptEnd& verdict) { verdict_ = verdict; }
  /// The verdict that says why the job fails, after a consequence of kFailed.
  [[nodiscard]] AttemptEnd failure() const;

  /// Up to kMostRunsListed runs: the one that failed the job, then the active ones, then the first to end.
  [[nodiscard]] std::vector<RunRecord> listed_runs() const;
  /// How the attempt went, once it has `ended`.
  [[nodiscard]] AttemptEnd outcome() const;

 private:
  struct TaskState {
    /// No instance from this number on has been tried.
    std::int32_t first_untried = 0;
    /// The instances that wait for another try, and how many tries each has had.
    std::map<std::int32_t, std::int32_t> to_retry;
    std::int32_t active = 0;
    std::int32_t running = 0;
    std::int32_t succeeded = 0;
    /// The total run time of the instances that succeeded.
    double seconds = 0;
    /// Whether a run of the gang's current try has ended without success.
    bool broken = false;
    /// Whether a run of the current try has failed, and whether one was lost through no fault of its own.
    bool has_failed = false;
    bool has_lost = false;
    /// The tries that count against `retries`: by instance, or all under key 0 if the instances share their
    /// retries.
    std::map<std::int32_t, std::int32_t> failures;
  };

  /// Removes the runs of one finished try, a single run or a gang, from the active ones.
  Consequence release(Actives::iterator first, Actives::iterator last, bool succeeded);

  Deliver delivery_;
  /// The job with its raised demands.
  JobPtr planned_;
  Time received_;
  std::optional<AttemptEnd> verdict_;
  std::vector<TaskState> tasks_;
  Actives active_;
  std::int64_t unfinished_;
  Time started_ = kNever;
  Time last_end_ = 0;
  /// The first runs to end, up to kMostRunsListed.
  std::vector<RunRecord> first_ended_;
  /// The latest run to fail.
  RunRecord last_failed_;
};

}  // namespace fedsched
