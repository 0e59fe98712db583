// A SyncedAgent owns a live cluster's LocalAgent and keeps it in step with the AttemptTable, the policy and
// the nodes. A LocalAgent stores nothing and cannot change its policy or its nodes, so after a restart or
// such a change the SyncedAgent builds a new one from the table. Only the local daemon's loop thread may call
// it.
#pragma once

#include <set>

#include "common/storage/event_log.hpp"
#include "local/daemon/attempt_table.hpp"
#include "local/daemon/cluster_nodes.hpp"
#include "local/local_agent.hpp"
#include "transport/zmq/score_link.hpp"

namespace fedsched {

/// The parts of a policy that a local agent runs.
struct LocalParts {
  std::unique_ptr<Order> order;
  std::unique_ptr<Placer> placer;
  /// The link to the policy service; null unless the placer asks one for scores.
  std::shared_ptr<ScoreLink> service;
  /// Whether the global agent runs a controller, which needs more in the summaries.
  bool controlled = false;
};

/// Makes a policy's parts. Throws InputError if the policy does not suit the cluster.
using LocalPartsMaker = std::function<LocalParts(const SerializedPolicy&, const Cluster&)>;

class SyncedAgent {
 public:
  /// Builds the first agent, with the stored policy and allowances. The database, the table and `events`, to
  /// which it appends what to log, must outlive this object.
  SyncedAgent(Time now, Cluster cluster, Database& database, AttemptTable& attempts,
              LocalPartsMaker make_parts, std::vector<LogEvent>& events);

  /// The reference lasts until the next `set_policy` or `apply_changes`.
  [[nodiscard]] LocalAgent& agent() { return *agent_; }
  [[nodiscard]] const LocalAgent& agent() const { return *agent_; }
  [[nodiscard]] const ClusterNodes& nodes() const { return nodes_; }

  /// Stores the policy and rebuilds the agent. Returns false, and does neither, if the policy is in use
  /// already.
  bool set_policy(Time now, const SerializedPolicy& policy);
  /// Passes a command to the agent, and keeps a forecast, an inquiry or allowances for the agents that follow
  /// it.
  void receive(Time now, const Command& command);
  /// Gets the scores that a decision asks for from the policy service. Returns whether the agent now has
  /// them, and must decide again.
  bool fetch_scores(const LocalDecision& decision);

  /// Takes in what has changed in a Kubernetes cluster, and returns whether the agent's state has changed.
  /// With `recheck_padding`, nodes that are padded for their runs shrink again if they can.
  bool apply_changes(Time now, ClusterChanges changes, bool recheck_padding);
  /// Notes that an attempt's assignment has changed, which the next `apply_changes` takes in.
  void mark_replanned() { is_replanned_ = true; }
  /// Moves each misplaced run, in the agent, to the node that it is really on, if that node has room there.
  void correct_misplaced_runs();
  /// Whether the nodes have changed since `mark_nodes_announced`, so that the global agent needs a new Hello.
  [[nodiscard]] bool has_unannounced_nodes() const { return unannounced_nodes_; }
  void mark_nodes_announced() { unannounced_nodes_ = false; }

 private:
  /// Makes a new agent that knows exactly what the table says.
  void rebuild(Time now);
  void keep_allowances(Time now, const QueueAllowances& allowances);
  void restore_attempt(Time now, JobProgress& job, Time overtaken);
  /// Fits the nodes to the runs that they have, and returns whether that has changed them.
  bool fit_nodes();

  Database& database_;
  AttemptTable& attempts_;
  LocalPartsMaker make_parts_;
  std::vector<LogEvent>& events_;

  SerializedPolicy policy_;
  std::optional<QueueAllowances> allowances_;
  BacklogForecast forecast_;
  Inquiry inquiry_;
  PreemptionInquiry contenders_;
  ClusterNodes nodes_;
  bool unannounced_nodes_ = false;
  bool is_replanned_ = false;

  std::unique_ptr<LocalAgent> agent_;
  std::shared_ptr<ScoreLink> service_;
  /// The runs that Kubernetes has put on another node than the one that the agent has them on.
  std::set<RunId> misplaced_;
};

}  // namespace fedsched
