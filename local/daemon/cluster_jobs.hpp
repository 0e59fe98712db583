#pragma once

#include <map>
#include <set>

#include "common/storage/event_log.hpp"
#include "local/daemon/cluster_nodes.hpp"
#include "local/daemon/job_progress.hpp"
#include "local/local_agent.hpp"
#include "transport/zmq/score_link.hpp"

namespace fedsched {

struct LocalParts {
  std::unique_ptr<Order> order;
  std::unique_ptr<Placer> placer;
  /// Null unless the placer asks one.
  std::shared_ptr<ScoreLink> service;
  bool controlled = false;
};

/// Until the global agent has named one, and when that does not suit the cluster.
inline constexpr const char* kPlainLocalPolicy = "least-load";

/// Throws InputError if the policy does not suit the cluster.
using LocalPartsMaker = std::function<LocalParts(const SerializedPolicy&, const Cluster&)>;

/// A live cluster's jobs. It has the local agent decide, stores each decision, and has the executor carry it
/// out once that is committed.
class ClusterJobs {
 public:
  /// Goes on from what is stored. The database and the executor must outlive it. Throws InputError if the
  /// cluster has changed under its jobs.
  ClusterJobs(Time now, Cluster cluster, Database& database, Executor& executor, LocalPartsMaker make_parts);

  void set_policy(Time now, const SerializedPolicy& policy);
  void deliver(Time now, const Deliver& order);
  /// Any command but Assign.
  void command(Time now, const Command& command);
  void stop(Time now, const Stop& order);
  void drop(Time now, const Attempt& attempt);

  /// Takes in the runs that have ended, and decides what starts.
  void decide(Time now);
  // After the commit:
  void carry_out_stops();
  void carry_out_starts();
  [[nodiscard]] Time wake_time() const;

  /// For a new session, which then hears of every start and ending anew. `federation` is left empty.
  Join introduce(Time now);
  /// Whether its nodes have changed since, so that it needs a new session.
  [[nodiscard]] bool is_reshaped() const { return reshaped_; }
  [[nodiscard]] bool has_news() const { return has_news_; }
  /// `report.acknowledged` is left to the caller.
  Update take_news(Time now);
  [[nodiscard]] JobAnswer answer(Time now, const JobQuestion& question) const;

  std::vector<LogEvent>& events() { return events_; }

 private:
  // In cluster_jobs_agent.cpp:
  /// Makes a new agent, which knows just what the jobs' progress says.
  void rebuild(Time now);
  void resume(Time now, JobProgress& job, Time overtaken);
  void apply_changes(Time now);
  /// Whether that has changed the nodes.
  bool fit_nodes();
  void note_move(const RunId& id, const std::string& node);
  void bring_back_strays();

  /// Null unless it runs.
  JobProgress::Active* running(const RunId& id);
  void watch_deadline(const JobProgress& job);
  void watch_overrun(JobProgress::Active& run, Time due);
  void launch(Time now, LaunchId id);
  void conclude(Time now, const RunEnd& end);
  void set_verdict(JobProgress& job, const AttemptEnd& verdict);
  void stop_runs(JobProgress& job);
  void recall(JobId id);
  void note_if_ended(const JobProgress& job);
  void forget(const Attempt& attempt);
  /// The attempt of this job that is not being stopped; null if there is none.
  JobProgress* current(JobId id);
  void do_chores(Time now);
  void measure(Time now);
  /// As many of the untold ones as one message may carry.
  std::vector<AttemptEnd> take_endings();

  ClusterStore store_;
  Executor& executor_;
  LocalPartsMaker make_parts_;
  SerializedPolicy policy_;
  std::optional<QueueAllowances> shares_;
  BacklogForecast forecast_;
  std::unique_ptr<LocalAgent> agent_;
  std::shared_ptr<ScoreLink> service_;

  std::map<Attempt, JobProgress> jobs_;
  ClusterNodes nodes_;
  /// The runs that the agent has on other nodes than they are on.
  std::set<RunId> strays_;
  std::set<std::pair<Time, Attempt>> deadlines_;
  std::set<std::pair<Time, RunId>> overruns_;
  std::vector<RunId> to_start_;
  std::vector<RunRequest> to_stop_;
  Time next_measure_ = 0;
  Time next_tidy_ = 0;

  bool has_news_ = true;
  bool reshaped_ = false;
  Update news_;
  std::set<Attempt> untold_endings_;
  std::vector<LogEvent> events_;
};

}  // namespace fedsched
