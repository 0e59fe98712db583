#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "common/model/messages.hpp"
#include "common/model/reason.hpp"
#include "local/local_decision.hpp"
#include "local/nodes/node_outages.hpp"
#include "local/nodes/node_power.hpp"
#include "local/placer.hpp"
#include "local/preemption/local_preemptor.hpp"
#include "local/queue/task_queue.hpp"
#include "local/running_launches.hpp"
#include "local/summary_builder.hpp"
#include "local/task_starter.hpp"

namespace fedsched {

/// A LocalAgent schedules one cluster: it orders the cluster's queue and places instances on its nodes.
///
/// It is a state machine without I/O, for one thread. Its driver passes in all that happened at a moment,
/// calls `decide`, carries out the decision and sends the `report`. Time must never go back.
///
/// The agent itself only passes each event to the parts that it concerns. The TaskQueue holds what waits,
/// RunningLaunches holds what runs, the TaskStarter moves instances from the one to the other, the
/// LocalPreemptor makes room, and the SummaryBuilder describes the result.
class LocalAgent {
 public:
  LocalAgent(const Cluster& cluster, std::unique_ptr<Order> order, std::unique_ptr<Placer> placer);
  LocalAgent(const LocalAgent&) = delete;
  LocalAgent& operator=(const LocalAgent&) = delete;

  [[nodiscard]] const Hello& hello() const { return summaries_.hello(); }

  /// Carries out a command of the global agent.
  void receive(Time now, const Command& command);
  /// Records that all instances of a launch have ended.
  void finish(Time now, LaunchId id);
  /// Queues a launch's instances again, with the rest of its gang, unless that has been done. The next
  /// decision lists them as stops.
  void lose(Time now, LaunchId id);
  /// Takes `nodes`, which are ascending, out of service. They lose what runs on them, and take nothing until
  /// they have been repaired as often as they have failed.
  void fail(Time now, std::span<const NodeId> nodes);
  void repair(std::span<const NodeId> nodes) { outages_.repair(nodes); }
  /// The driver's UsageSource records its readings here.
  [[nodiscard]] Monitor& monitor() { return monitor_; }
  [[nodiscard]] Placer& placer() { return starter_.placer(); }
  /// Passes in the scores for a request; empty if none will come. An answer to anything but the open request
  /// is ignored.
  void answer(std::uint64_t request, std::vector<float> scores) {
    starter_.answer(request, std::move(scores));
  }

  /// Runs a scheduling round, which starts all that can start. The decision is valid until the next round.
  const LocalDecision& decide(Time now);
  [[nodiscard]] const Launch& launch(LaunchId id) const { return launches_[id].launch; }
  /// When a launch begins to run, which is later than its round if it waits for nodes to boot.
  [[nodiscard]] Time start_of(LaunchId id) const { return launches_[id].start; }
  /// When to call `decide` if nothing happens before; kNever if there is no need.
  [[nodiscard]] Time wake_time() const;
  /// When a launch next outlasts its expected run time, which changes the summary.
  [[nodiscard]] Time next_overrun() const { return launches_.next_overrun(); }

  /// Overwrites `report` with the state now and the events since the last report.
  void report(Time now, Report& report);

  /// The ids of the cluster's unfinished jobs, ascending.
  [[nodiscard]] std::vector<JobId> jobs() const { return queue_.jobs().ids(); }
  /// Says why a job waits, as of the last round. Returns nothing if the job is unknown or all its instances
  /// have started.
  [[nodiscard]] std::optional<Reason> explain(Time now, JobId job) const;

  // For a live cluster, whose instances take time to stop and outlive their agent.

  /// Forgets the job, so that nothing more of it starts. Its launches keep their nodes, and their part of the
  /// quota, until they `finish`.
  void abandon(Time now, JobId job);
  /// Takes on a job that is partly done. `waiting` and `running` count each task's instances. A call of
  /// `resume` must follow for each instance that runs.
  void restore(Time now, const Assign& assign, std::span<const std::int32_t> waiting,
               std::span<const std::int32_t> running);
  /// Makes a launch of a restored job's instance that has run since `start`. A slot that names no devices
  /// gets the node's `tightest_devices`.
  LaunchId resume(Time now, JobId job, TaskIndex task, Slot slot, Time start);
  /// Tells the agent how often a launch's instance has been preempted before, and that it is being so now.
  void set_preemptions(LaunchId id, std::int32_t count) { launches_.set_preemptions(id, count); }
  void resume_preemption(Time now, LaunchId id, Time grace) {
    launches_.mark_preempted(id, now + grace + kLongestStop);
  }
  /// Tells it that a restored job has instances that wait since they were preempted here.
  void note_displaced(JobId job) { launches_.displaced().insert(job); }
  /// When a later arrival first started past a waiting job; kNever if none has.
  [[nodiscard]] Time overtaken_at(JobId job) const { return queue_.ready().overtaken_at(job); }
  /// Sets how much of a node other schedulers have taken.
  void occupy(NodeId node, const Occupancy& others);
  /// Records that a launch of one instance runs on another node than was planned. Returns false if that node
  /// has no room.
  bool move(LaunchId id, NodeId node);
  /// From now on, with `LaunchScope::kInstance`, `scorecard` says how a launch's node was chosen, if the
  /// placer had a choice and gives scores.
  void keep_scorecards() { starter_.keep_scorecards(); }
  [[nodiscard]] const Scorecard& scorecard(LaunchId id) const { return starter_.scorecard(id); }

  /// Sets how much one launch covers. Where nodes can fail it must be less than a whole placement, so that
  /// the instances on other nodes run on.
  void set_launch_scope(LaunchScope launch_scope) { starter_.set_launch_scope(launch_scope); }
  void set_summary_options(const SummaryOptions& options) { summary_options_ = options; }

 private:
  void assign(Time now, const Assign& assign);
  void evict(Time now, JobId job);
  void scale(Time now, const Scale& scale);
  void recall(JobId job);
  /// Evicts the jobs that preemption has left with nothing running, so that they may resume anywhere.
  void give_back_displaced(Time now);

  NodePool nodes_;
  NodeOutages outages_;
  NodePower power_;
  ElasticNodes elastic_;
  Monitor monitor_;
  TaskQueue queue_;
  RunningLaunches launches_;
  TaskStarter starter_;
  LocalPreemptor preemptor_;
  SummaryBuilder summaries_;

  SummaryOptions summary_options_;
  Inquiry inquiry_;
  LocalDecision decision_;
  /// What commands have parked, woken and preempted, for the next decision.
  std::vector<PowerChange> power_changes_;
  std::vector<Preemption> preemptions_;
  /// The events for the next report. Its summary is not used.
  Report events_;
};

}  // namespace fedsched
