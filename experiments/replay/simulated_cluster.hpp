#pragma once

#include <vector>

#include "common/base/event_queue.hpp"
#include "experiments/replay/contention.hpp"
#include "experiments/replay/replay_log.hpp"
#include "local/local_agent.hpp"
#include "traces/outages.hpp"
#include "transport/zmq/score_link.hpp"

namespace fedsched {

/// True durations by job id, then by task.
using Durations = std::vector<std::vector<Time>>;

/// Moves a cluster to `now`, which is no later than its last reply's `next`, and gives it commands.
struct Step {
  Time now = 0;
  std::vector<Command> commands;
  bool wants_rooms = true;
  bool controlled = false;
  /// Only asks why its jobs wait, and changes nothing. The reply's `waits` has them all, some without a rule.
  bool explains = false;
};

struct StepReply {
  Report report;
  /// When something next happens in the cluster by itself.
  Time next = kNever;
  /// For the log only: they hold true end times, which the global agent never gets.
  std::vector<Run> runs;
  ExtraLog extra;
  /// So far.
  Counts counts;
};

/// What a replay must do beyond the usual, each at some cost in speed.
struct ReplayNeeds {
  /// Some task wants network or disk.
  bool rates = false;
  bool node_samples = false;
  bool placement_samples = false;
  /// Of all clusters.
  std::vector<Outage> outages = {};
  /// When to ask why jobs wait, ascending.
  std::vector<Time> explain_at = {};
};

/// A local agent, with an event queue as its executor. The true durations stop here.
class SimulatedCluster {
 public:
  /// `durations` must outlive it, and so must `service`, which is null unless the placer asks one.
  SimulatedCluster(ClusterId id, const Cluster& cluster, std::unique_ptr<Order> order,
                   std::unique_ptr<Placer> placer, const Durations& durations, const ReplayNeeds& needs = {},
                   ScoreLink* service = nullptr);

  [[nodiscard]] const Hello& hello() const { return agent_.hello(); }
  void step(const Step& step);
  /// The answer to the last step.
  [[nodiscard]] const StepReply& reply() const { return reply_; }

 private:
  /// The start or the end of an outage.
  struct Fault {
    Time time;
    bool begins;
    std::optional<NodeId> node;
  };

  void finish_due(Time now);
  void apply_due_faults(Time now);
  void explain(Time now);
  /// Returns whether an answer has come, so that the agent has more to decide.
  bool carry_out(Time now, const LocalDecision& decision);
  void log_runs(const Launch& launch, Time start, Time end, std::vector<Run>& runs) const;

  ClusterId id_;
  LocalAgent agent_;
  const Durations& durations_;
  ReplayNeeds needs_;
  ScoreLink* service_;
  /// Launches run in `contention_` if `uncertain_`, and else here.
  EventQueue<LaunchId> ends_;
  Contention contention_;
  bool uncertain_;
  /// The next is last.
  std::vector<Fault> faults_;
  std::vector<PlacementNote> notes_;
  Counts switched_;
  StepReply reply_;
};

}  // namespace fedsched
