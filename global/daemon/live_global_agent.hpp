#pragma once

#include "global/daemon/active_policy.hpp"
#include "global/daemon/active_rules.hpp"
#include "global/daemon/cluster_sessions.hpp"
#include "global/daemon/job_table.hpp"
#include "global/daemon/pending_questions.hpp"
#include "global/daemon/status.hpp"
#include "global/usage/queue_peaks.hpp"

namespace fedsched {

struct LiveGlobalOptions {
  SerializedPolicy policy;
  GlobalPolicyMaker make_parts;
  Rules rules = {};
  /// How long a cluster may run movable jobs without hearing from the global agent.
  Time lease = 30 * kSecond;
  QueueLimits limits = {};
  DeliveryOptions delivery = {};
  /// When the file that has `rules` was last written; see ActiveRules.
  Time rules_written = 0;
  /// How often the usage of running attempts is stored.
  Time booking_period = 60 * kSecond;
};

/// A LiveGlobalAgent is the global daemon without its sockets and clock, so that the fault simulation can run
/// it too. It turns API requests and the clusters' messages into changes to its JobTable and GlobalAgent, and
/// that agent's decisions into messages. Only the daemon's loop thread may call it; other threads go through
/// a RequestQueue.
///
/// The driver passes in frames and requests, and then calls `decide_and_commit`. Only after that may it
/// acknowledge a request. After any exception but a Rejection, it must roll the database back and make a new
/// LiveGlobalAgent.
class LiveGlobalAgent {
 public:
  /// Continues from what is stored. `fresh_name` names the store if it is new, and must be unique. The
  /// database must outlive this object.
  LiveGlobalAgent(Time now, Database& database, LiveGlobalOptions options, const std::string& fresh_name);
  LiveGlobalAgent(const LiveGlobalAgent&) = delete;
  LiveGlobalAgent& operator=(const LiveGlobalAgent&) = delete;

  /// Whether any cluster is known to run pods in this namespace.
  [[nodiscard]] bool serves(const std::string& kube_namespace) const;

  // Requests that change something. They throw Rejection.
  Receipt submit(Time now, std::vector<JobSpec> specs, const std::string& key, std::uint64_t digest) {
    return jobs_->submit(now, std::move(specs), key, digest);
  }
  void cancel(Time now, JobId id) { jobs_->cancel(now, id); }
  void set_suspended(Time now, JobId id, bool suspended) { jobs_->set_suspended(now, id, suspended); }
  void skip_ids_to(JobId id) { jobs_->skip_ids_to(id); }
  void set_mode(const std::string& cluster, ClusterMode mode);
  /// Switches to the same policy with other models, here and in every cluster; see ActivePolicy::replace.
  void set_policy(const SerializedPolicy& policy);
  /// Refuses rules under which a job that waits could never start.
  void set_rules(Time now, Rules rules);
  /// Forgets a cluster whose agent has stopped and that has no jobs. Returns the jobs that have failed, since
  /// they fit nowhere else.
  std::vector<JobId> remove_cluster(Time now, const std::string& cluster);
  /// See JobStore::prune.
  std::int64_t prune(Time ended_before, JobId& after) { return store_.prune(ended_before, after); }

  /// `cluster` is the name under which the transport has authenticated the sender.
  void receive(Time now, const std::string& cluster, Frame frame);
  /// Dispatches what can be dispatched, commits, and returns the frames that may now be sent.
  std::vector<AddressedFrame> decide_and_commit(Time now);
  /// Commits without dispatching or sending anything. Requests may then be acknowledged too.
  void commit();
  /// When to call `decide_and_commit` if nothing arrives before.
  [[nodiscard]] Time wake_time() const;
  /// The events to log. The driver empties the list.
  std::vector<LogEvent>& events() { return events_; }

  // These show the state as of the last `decide_and_commit`.
  [[nodiscard]] const JobStore& store() const { return store_; }
  /// Brings a record from the store up to date with the instances of the job's open attempts.
  [[nodiscard]] JobRecord with_open_attempts(const JobRecord& stored) const {
    const LiveJob* const job = jobs_->find(stored.id);
    return job != nullptr ? job->current_record() : stored;
  }
  /// Returns a job's record with those instances, or nothing if there is no such job.
  [[nodiscard]] std::optional<JobRecord> find(JobId id) const {
    const LiveJob* const job = jobs_->find(id);
    return job != nullptr ? job->current_record() : store_.find(id);
  }
  [[nodiscard]] JobId last_id() const { return jobs_->last_id(); }
  [[nodiscard]] bool has_cluster(const std::string& name) const { return sessions_.find(name).has_value(); }
  /// A cluster is alive while its heartbeat comes.
  [[nodiscard]] std::size_t alive_clusters(Time now) const;
  [[nodiscard]] bool is_alive(Time now, const std::string& cluster) const {
    return sessions_.is_alive(now, id_of(cluster));
  }
  [[nodiscard]] const SerializedPolicy& policy() const { return policy_.serialized(); }
  [[nodiscard]] const Rules& rules() const { return rules_.get(); }
  [[nodiscard]] FederationStatus overview(Time now) const;
  [[nodiscard]] const LoadHistory& history() const { return history_; }
  [[nodiscard]] const QueuePeaks& queue_peaks() const { return queue_peaks_; }
  /// What was used in the hours that begin in this span, running attempts included.
  [[nodiscard]] UsageTable usage(Time now, Time from, Time until) const {
    return sum_usage(now, view(), from, until);
  }
  /// Throws Rejection if there is no such job. If it is unfinished and the explanation has no reason, `ask`
  /// its cluster.
  [[nodiscard]] Explanation explain(Time now, JobId id) const { return build_explanation(now, view(), id); }

  /// Whether the job's start can be forecast, since the policy sees it waiting.
  [[nodiscard]] bool can_forecast(Time now, JobId id) const {
    const LiveJob* const job = jobs_->find(id);
    return has_clusters() && agent_->is_waiting(id) &&
           (job == nullptr || job->refusals.next_to_end(now) == nullptr);
  }
  [[nodiscard]] Snapshot snapshot(Time now) const { return agent_->snapshot(now); }
  /// The policy that decides now, which may be a fallback.
  [[nodiscard]] SerializedPolicy policy_in_use() const {
    return policy_.fallback_reason().empty() ? policy() : SerializedPolicy{policy_.name_in_use(), {}, {}, 0};
  }

  /// Sends a question to a cluster, and returns without waiting. Throws Rejection if it has been removed.
  void ask(const std::string& cluster, JobQuestion question, PendingQuestions::Callback callback);

 private:
  [[nodiscard]] FederationView view() const { return {store_, *jobs_, *agent_, sessions_}; }
  /// The agent may decide only with a cluster. It can have jobs without one, once the last has been removed.
  [[nodiscard]] bool has_clusters() const { return sessions_.size() > 0; }
  /// Throws Rejection if there is no such cluster.
  [[nodiscard]] ClusterId id_of(const std::string& cluster) const;
  /// Makes the agent and the job table from the store. All clusters must be disconnected.
  void load(Time now);
  /// Stores what `load` needs, and has every cluster join anew. Rules and clusters are woven through the
  /// agent, so a change to them takes the same way as a restart.
  void unload();
  /// Gives the agent new policy parts, after the policy or the number of clusters has changed.
  void install_policy();
  /// Does what is due once a second or less.
  void tick(Time now);
  /// Keeps the histories up to date, and now and then stores the queues' past use for fair share.
  void take_samples(Time now);
  void begin_session(Time now, Frame frame, Join join);
  /// Logs the cluster as lost, unless `why` is empty.
  void end_session(ClusterId id, const std::string& why);
  /// Ends the sessions of silent clusters, and takes back the jobs that disconnected ones have forfeited.
  void check_clusters(Time now);

  void handle_message(Time now, ClusterId id, ToGlobal message);
  void apply_update(Time now, ClusterId id, Update update);
  void send_command(Time now, const Dispatch& dispatch);
  /// Tells the cluster that has a job or a piece to stop it, if the job is ending or suspended, or the
  /// cluster is evicted.
  void stop_if_unwanted(JobId id);

  Database& database_;
  LiveGlobalOptions options_;
  std::vector<LogEvent> events_;
  JobStore store_;
  /// The store's unique name, by which a cluster tells this federation from another.
  std::string name_;
  ActivePolicy policy_;
  ActiveRules rules_;
  std::unique_ptr<GlobalAgent> agent_;
  std::unique_ptr<JobTable> jobs_;
  ClusterSessions sessions_;
  PendingQuestions questions_;
  LoadHistory history_;
  QueuePeaks queue_peaks_;
  Time next_tick_ = 0;
  Time next_booking_ = 0;
  Time next_save_ = 0;
  /// Whether the agent's last round still dispatched something, so that another is due at once.
  bool needs_round_ = true;
};

}  // namespace fedsched
