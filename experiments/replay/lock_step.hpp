// The lock-step loop is the driver of a replay: it owns the virtual clock and the global agent, and advances
// the simulated clusters together. Both transports run this one loop, so they give the same schedule.
#pragma once

#include <span>

#include "experiments/replay/simulated_cluster.hpp"
#include "global/global_agent.hpp"

namespace fedsched {

/// ClusterLinks connect the loop to the simulated clusters. They are all that differs between the transports.
class ClusterLinks {
 public:
  virtual ~ClusterLinks() = default;

  /// Each cluster's hello, by ClusterId.
  virtual std::vector<Hello> greet() = 0;
  /// Several clusters may be sent a step before any reply is read.
  virtual void send(ClusterId cluster, const Step& step) = 0;
  /// The reply is valid until that cluster's next step.
  virtual const StepReply& receive(ClusterId cluster) = 0;
};

struct LockStepOptions {
  /// How long a message takes between the agents, each way.
  Time message_delay = 0;
  /// The replay ends early if the clock would pass this.
  Time cut = kNever;
  /// Whether clusters have events before their first job.
  bool has_outages = false;
  /// The times, ascending, at which to log why each job waits. That happens after all other events of the
  /// same time.
  std::vector<Time> explain_at = {};
};

/// GlobalParts are what the global agent is made with.
struct GlobalParts {
  std::unique_ptr<Router> router;
  std::unique_ptr<Order> order;
  /// May be null.
  std::unique_ptr<Controller> controller;
  Rules rules = {};
};

/// Runs the global agent and the clock until every job has ended. `jobs` are in the order of their
/// submission.
///
/// At each moment, the clusters first end instances and serve their own queues. Then new jobs arrive, and
/// rounds of routing alternate with the clusters' answers until a round does nothing. Answers are always read
/// in the order of the clusters, so the result does not depend on which process is faster.
void run_lock_step(std::span<const JobPtr> jobs, GlobalParts parts, ClusterLinks& links, const LogSink& sink,
                   const LockStepOptions& options);

}  // namespace fedsched
