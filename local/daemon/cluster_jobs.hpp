#pragma once

#include "local/daemon/attempt_table.hpp"
#include "local/daemon/pending_update.hpp"
#include "local/daemon/synced_agent.hpp"

namespace fedsched {

/// ClusterJobs takes each attempt in a live cluster from its delivery to its end. It has the LocalAgent
/// decide what starts where, records each decision in the AttemptTable, and holds the executor's starts and
/// stops back until its owner has committed. It needs no session, so work goes on while the global agent is
/// away. Only the local daemon's loop thread may call it.
class ClusterJobs {
 public:
  /// Continues from what is stored. The database and the executor must outlive this object. Throws InputError
  /// if the nodes or the executor have changed while the cluster has jobs.
  ClusterJobs(Time now, Cluster cluster, Database& database, Executor& executor, LocalPartsMaker make_parts);
  ClusterJobs(const ClusterJobs&) = delete;
  ClusterJobs& operator=(const ClusterJobs&) = delete;

  // What the global agent asks for:
  void set_policy(Time now, const SerializedPolicy& policy);
  void deliver(Time now, const Deliver& delivery);
  /// Takes any command but Assign, for which there is `deliver`.
  void command(Time now, const Command& command);
  void stop(Time now, const Stop& request);
  /// Stops the attempt if it has not ended, and forgets it if nothing of it runs.
  void drop(Time now, const Attempt& attempt);

  /// Takes in the runs that have ended and the changes to the nodes, and decides what starts.
  void decide(Time now);
  // These two pass the decisions to the executor. Call them only after the commit.
  void execute_stops();
  void execute_starts();
  /// When to call `decide` if nothing happens before.
  [[nodiscard]] Time wake_time() const;

  /// Makes the first message of a new session, whose updates then tell every start and outcome anew. The
  /// caller fills in `federation`.
  Join make_join(Time now);
  /// Whether the nodes have changed since `make_join`, which only a new session can tell the global agent.
  [[nodiscard]] bool needs_new_session() const { return synced_.has_unannounced_nodes(); }
  [[nodiscard]] bool has_update() const { return update_.is_due(); }
  /// The caller fills in `report.acknowledged`.
  Update take_update(Time now);

  [[nodiscard]] const AttemptTable& attempts() const { return attempts_; }
  /// Says why an attempt, or a part of it, waits.
  [[nodiscard]] std::optional<Reason> explain(Time now, const JobProgress& job) const;
  /// The events to log. The driver empties the list.
  std::vector<LogEvent>& events() { return events_; }

 private:
  void start_run(Time now, LaunchId id);
  void end_run(Time now, RunEnd end);
  /// Keeps a task away from the node that has refused its run. If no node is left, it changes the run's
  /// result.
  void replan(JobProgress& job, const RunRecord& refused, RunEnd& end);
  void preempt_runs(std::span<const Preemption> preemptions);
  /// Ends the attempt of a preempted job, so that it may resume in any cluster.
  void give_back(Time now, JobId id);
  /// Begins to stop an attempt, which will end as the verdict says. An earlier verdict or a success stands.
  void stop_attempt(Time now, JobProgress& job, const AttemptEnd& verdict);
  /// Queues a stop for each of the attempt's runs that must stop.
  void stop_runs(JobProgress& job);
  Report take_report(Time now);
  /// Gives a job back to the global agent, unless it has started.
  void recall(Time now, JobId id);
  void forget(const Attempt& attempt);
  void apply_cluster_changes(Time now);
  /// Handles overruns and deadlines, and does the periodic clean-up and measuring.
  void run_timers(Time now);
  void measure_usage(Time now);

  Executor& executor_;
  std::vector<LogEvent> events_;
  AttemptTable attempts_;
  SyncedAgent synced_;
  PendingUpdate update_;
  std::vector<RunId> to_start_;
  std::vector<RunRequest> to_stop_;
  Time next_measure_ = 0;
  Time next_tidy_ = 0;
};

}  // namespace fedsched
