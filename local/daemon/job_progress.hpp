#pragma once

#include <map>

#include "local/daemon/cluster_store.hpp"
#include "local/executors/executor.hpp"
#include "local/nodes/launch.hpp"

namespace fedsched {

/// How far one attempt has come: which instances wait, run or are done, and how often each has been tried. It
/// is a function of what is stored.
class JobProgress {
 public:
  /// A run that holds its node. One of a gang does so until the whole gang has ended.
  struct Active {
    RunRecord record;
    LaunchId launch = 0;
    /// When it will have overrun its estimate.
    Time due = kNever;
  };
  using Actives = std::map<std::pair<TaskIndex, std::int32_t>, Active>;

  /// What the end of a run means.
  struct Consequence {
    enum class Kind : std::uint8_t {
      /// Others of its gang still run.
      kNone,
      /// It is the first of its gang to fail, so the others must stop.
      kStopGang,
      kDone,
      kAgain,
      kFailed
    };

    Kind kind = Kind::kNone;
    /// For the last three: the run, or its whole gang.
    std::vector<LaunchId> freed;
  };

  explicit JobProgress(const ClusterStore::Stored& stored);

  [[nodiscard]] const Deliver& order() const { return order_; }
  [[nodiscard]] const Job& job() const { return order_.spec->job; }
  [[nodiscard]] Assign assignment() const;
  /// What the agent reserves for an instance.
  [[nodiscard]] const Resources& demand(TaskIndex task) const { return planned_->tasks[task].demand; }
  /// Raises that, for the next `assignment`. False if it is as much already.
  bool raise_demand(TaskIndex task, const Resources& least);
  [[nodiscard]] bool has_results() const {
    return unfinished_ < job().instances() || culprit_.result.has_value();
  }
  /// kNever until a run has started.
  [[nodiscard]] Time started() const { return started_; }
  [[nodiscard]] bool succeeded() const { return unfinished_ == 0; }
  [[nodiscard]] bool stopping() const { return verdict_.has_value(); }
  [[nodiscard]] bool ended() const { return active_.empty() && (stopping() || succeeded()); }

  [[nodiscard]] Actives& active() { return active_; }
  /// Null unless it runs.
  [[nodiscard]] Active* running(const RunId& id);
  [[nodiscard]] bool must_stop(const Active& run) const {
    return stopping() || tasks_[run.record.id.task].broken;
  }
  [[nodiscard]] RunRequest order_of(const RunRecord& run) const {
    return {run.id, order_.spec, run.node, run.devices, run.start, run.node_name};
  }
  /// By task.
  [[nodiscard]] std::vector<std::int32_t> waiting_counts() const;
  [[nodiscard]] std::vector<std::int32_t> active_counts() const;

  /// For a task with a waiting instance.
  [[nodiscard]] RunId next_run(TaskIndex task) const;
  Active& note_start(const RunRecord& run);
  /// For one that is `running`.
  Consequence note_end(const RunId& id, const RunResult& result);
  void set_verdict(const AttemptEnd& verdict) { verdict_ = verdict; }
  /// After a consequence of kFailed: why the job fails.
  [[nodiscard]] AttemptEnd failure() const;

  /// Some of them, the running ones first.
  [[nodiscard]] std::vector<RunRecord> listed_runs() const;
  /// Once it has `ended`.
  [[nodiscard]] AttemptEnd ending() const;

 private:
  struct TaskState {
    /// No instance from this number on has been tried.
    std::int32_t fresh = 0;
    /// Those that wait for another try, and how many they have had.
    std::map<std::int32_t, std::int32_t> again;
    std::int32_t active = 0;
    std::int32_t running = 0;
    std::int32_t succeeded = 0;
    double seconds = 0;
    /// For a gang: one of its present runs has not succeeded.
    bool broken = false;
    /// Whether one of those has failed, and whether one was lost.
    bool has_failed = false;
    bool has_lost = false;
    /// The tries that count against `retries`: by instance, or all under 0 if they share them.
    std::map<std::int32_t, std::int32_t> failures;
  };

  Consequence free(Actives::iterator first, Actives::iterator last, bool succeeded);

  Deliver order_;
  JobPtr planned_;
  Time received_;
  std::optional<AttemptEnd> verdict_;
  std::vector<TaskState> tasks_;
  Actives active_;
  std::int64_t unfinished_;
  Time started_ = kNever;
  Time last_end_ = 0;
  /// The first that have ended.
  std::vector<RunRecord> past_;
  /// The latest to fail.
  RunRecord culprit_;
};

}  // namespace fedsched
