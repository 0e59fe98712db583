// A SimulatedCluster is a cluster in a replay: the real LocalAgent, with an event queue in place of an
// executor. The lock-step loop drives it with Steps.
#pragma once

#include <vector>

#include "common/base/event_queue.hpp"
#include "experiments/replay/contention.hpp"
#include "experiments/replay/instance_spread.hpp"
#include "experiments/replay/replay_log.hpp"
#include "local/local_agent.hpp"
#include "traces/outages.hpp"
#include "transport/zmq/score_link.hpp"

namespace fedsched {

/// True durations by job id, then by task.
using Durations = std::vector<std::vector<Time>>;

/// A Step advances a cluster to `now`, which is no later than its last reply's `next`, and gives it commands.
struct Step {
  Time now = 0;
  std::vector<Command> commands;
  /// What the summary must say of rooms, and whether a controller runs and needs its part of the summary.
  RoomDetail rooms = RoomDetail::kAll;
  bool controlled = false;
  /// The step only asks why the cluster's jobs wait, and changes nothing. The reply's `waits` lists every
  /// job, with an empty rule for a job that does not wait.
  bool explains = false;
  /// No task of the replay asks for less of any resource, so smaller rooms need not be reported.
  Resources least_demand = {};
  /// Whether they are reported all the same, since the replay will be asked why jobs wait, or until when.
  bool lists_small_rooms = false;
};

struct StepReply {
  Report report;
  /// When something next happens in the cluster by itself.
  Time next = kNever;
  /// These are for the log only: they hold true end times, which the global agent never gets.
  std::vector<Run> runs;
  OptionalLog extra;
  /// The totals since the start of the replay.
  Counts counts;
};

/// ReplayNeeds switch on the optional parts of a replay, each at some cost in speed.
struct ReplayNeeds {
  /// Some task wants network or disk.
  bool rates = false;
  bool node_samples = false;
  bool placement_samples = false;
  /// The outages of all clusters.
  std::vector<Outage> outages = {};
  /// When to ask why jobs wait, ascending.
  std::vector<Time> explain_at = {};
  /// Whether to forecast each job's start at its submission.
  bool forecasts = false;
  /// The sigma and the seed of an InstanceSpread.
  double instance_spread = 0;
  std::uint64_t spread_seed = 0;
  /// How long an instance holds its room before it begins to run.
  Time start_delay = 0;
};

/// A SimulatedCluster knows the true durations, and never shows them to its agent.
class SimulatedCluster {
 public:
  /// `durations` must outlive the cluster, and so must `service`, which is null unless the placer uses the
  /// policy service.
  SimulatedCluster(ClusterId id, const Cluster& cluster, std::unique_ptr<Order> order,
                   std::unique_ptr<Placer> placer, const Durations& durations, const ReplayNeeds& needs = {},
                   ScoreLink* service = nullptr);

  [[nodiscard]] const Hello& hello() const { return agent_.hello(); }
  void occupy(NodeId node, const Occupancy& others) { agent_.occupy(node, others); }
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
  void kill_due(Time now);
  void apply_due_faults(Time now);
  void start(LaunchId id);
  /// Logs a launch that the agent has stopped.
  void stop(Time now, LaunchId id);
  void explain(Time now);
  /// Carries out the agent's decision. Returns whether the policy service has answered, so that the agent has
  /// more to decide.
  bool carry_out(Time now, const LocalDecision& decision);
  /// `placed` is when the launch had its room, on nodes that were up.
  void log_runs(const Launch& launch, Time placed, Time end, std::vector<Run>& runs) const;

  ClusterId id_;
  LocalAgent agent_;
  /// A buffer for the launches that end at one moment.
  std::vector<LaunchId> ending_;
  const Durations& durations_;
  ReplayNeeds needs_;
  InstanceSpread spread_;
  ScoreLink* service_;
  /// Launches run in `contention_` if all ends are `uncertain_` or they are preemptible or of a piece, and
  /// otherwise in this queue.
  EventQueue<LaunchId> ends_;
  Contention contention_;
  bool uncertain_;
  /// The launches that are being preempted. Each uses all of its grace period, unless it ends by then.
  struct Victim {
    Time killed = 0;
    PreemptionCause cause;
  };
  std::map<LaunchId, Victim> victims_;
  /// Sorted by descending time, so that the next fault is at the back.
  std::vector<Fault> faults_;
  std::vector<PlacementNote> notes_;
  Counts switched_;
  StepReply reply_;
};

}  // namespace fedsched
