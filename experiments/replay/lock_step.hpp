// The lock-step loop is the driver of a replay: it owns the virtual clock and the global agent, and advances
// the simulated clusters together. Both transports run this one loop, so they give the same schedule.
#pragma once

#include <map>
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
  /// If set, the log gets a forecast for each job, made once all else of its moment has happened.
  StartForecaster forecaster = {};
  /// If set, it is told each new time, once the sink has all of the log before that.
  std::function<void(Time)> on_moment = {};
};

/// GlobalParts are what the global agent is made with.
struct GlobalParts {
  std::unique_ptr<Router> router;
  std::unique_ptr<Order> order;
  /// May be null.
  std::unique_ptr<Controller> controller;
  Rules rules = {};
};

/// A LockStep runs the global agent and the clusters, one moment at a time.
///
/// At each moment, the clusters first end instances and serve their own queues. Then new jobs arrive, and
/// rounds of routing alternate with the clusters' answers until a round does nothing. Answers are always read
/// in the order of the clusters, so the result does not depend on which process is faster.
class LockStep {
 public:
  /// `links` must outlive it.
  LockStep(GlobalParts parts, ClusterLinks& links, LogSink sink, Time message_delay)
      : LockStep(links.greet(), std::move(parts), links, std::move(sink), message_delay) {}

  /// Runs until every job has ended. `jobs` are in the order of their submission.
  void run(std::span<const JobPtr> jobs, const LockStepOptions& options);

  // The rest is for a driver that gives the agent its jobs itself, between `begin_moment` and `end_moment`.
  [[nodiscard]] GlobalAgent& agent() { return agent_; }
  /// When something next happens, other than an arrival.
  [[nodiscard]] Time next_time() const;
  /// Has every cluster take a step at that time.
  void wake_clusters(Time time) { next_.assign(next_.size(), time); }
  void begin_moment(Time now);
  void end_moment(Time now);

 private:
  LockStep(std::vector<Hello> hellos, GlobalParts parts, ClusterLinks& links, LogSink sink, Time delay);

  /// Decides how much the summaries must say of rooms.
  void choose_detail(std::span<const JobPtr> jobs, const LockStepOptions& options);
  void submit(const JobPtr& job);
  /// Steps the clusters that are due, and those for which commands arrive.
  void exchange(Time now);
  void explain(Time now);
  void forecast(Time now, const StartForecaster& forecaster);
  void log_extra(const OptionalLog& extra);
  void flush();

  std::vector<Step> steps_;
  std::vector<Time> next_;
  std::vector<Counts> counts_;
  bool controlled_;
  RoomDetail rooms_ = RoomDetail::kAll;
  Resources least_demand_;
  bool will_explain_ = false;
  bool lists_small_rooms_ = false;
  std::map<JobId, PreemptedRun> last_preemption_;
  GlobalAgent agent_;
  ClusterLinks& links_;
  LogSink sink_;
  Time delay_;
  /// Messages that are in transit.
  EventQueue<Dispatch> commands_;
  EventQueue<std::pair<ClusterId, Report>> reports_;
  std::vector<ClusterId> due_;
  /// The jobs that the agent has accepted at this moment.
  std::vector<JobId> accepted_;
  ReplayLog log_;
  std::size_t held_ = 0;
  std::size_t moments_ = 0;
};

inline void run_lock_step(std::span<const JobPtr> jobs, GlobalParts parts, ClusterLinks& links,
                          const LogSink& sink, const LockStepOptions& options) {
  LockStep(std::move(parts), links, sink, options.message_delay).run(jobs, options);
}

}  // namespace fedsched
