#pragma once

#include <vector>

#include "common/event_queue.hpp"
#include "experiments/replay/log.hpp"
#include "local/local_agent.hpp"

namespace fedsched {

/// True durations by job id, then by task.
using Durations = std::vector<std::vector<Time>>;

/// Moves a cluster to `now`, which is no later than its last reply's `next`, and gives it commands.
struct Step {
  Time now = 0;
  std::vector<Command> commands;
  bool wants_rooms = true;
};

struct StepReply {
  Report report;
  /// When something next happens in the cluster by itself.
  Time next = kNever;
  /// For the log only: they hold true end times, which the global agent never gets.
  std::vector<Run> runs;
};

/// A local agent, with an event queue as its executor. The true durations stop here.
class SimulatedCluster {
 public:
  /// `durations` must outlive it.
  SimulatedCluster(ClusterId id, const Cluster& cluster, std::unique_ptr<Order> order,
                   std::unique_ptr<Placer> placer, const Durations& durations);

  [[nodiscard]] const Hello& hello() const { return agent_.hello(); }
  void step(const Step& step);
  /// The answer to the last step.
  [[nodiscard]] const StepReply& reply() const { return reply_; }

 private:
  void execute(Time now, LaunchId id);

  ClusterId id_;
  LocalAgent agent_;
  const Durations& durations_;
  EventQueue<LaunchId> ends_;
  StepReply reply_;
};

}  // namespace fedsched
