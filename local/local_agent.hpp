#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "common/model/messages.hpp"
#include "common/model/reason.hpp"
#include "local/nodes/launch.hpp"
#include "local/nodes/node_power.hpp"
#include "local/nodes/running_work.hpp"
#include "local/nodes/summary_kinds.hpp"
#include "local/placer.hpp"
#include "local/queue/task_queue.hpp"
#include "local/rules/reserved_node.hpp"
#include "local/rules/start_rules.hpp"

namespace fedsched {

/// What the driver must do after a round.
struct LocalDecision {
  /// To be stopped first, since a new launch may have the same id. They are not to be reported as finished.
  std::vector<LaunchId> stops;
  std::vector<LaunchId> launches;
  std::vector<Switch> switches;
  std::optional<ScoreRequest> request;
};

/// Orders one cluster's queue and places its instances.
///
/// A state machine without I/O, for one thread. Its driver passes in all that happened at a moment, calls
/// `decide`, starts the launches and sends the `report`. Time must never go back.
class LocalAgent {
 public:
  LocalAgent(const Cluster& cluster, std::unique_ptr<Order> order, std::unique_ptr<Placer> placer);
  LocalAgent(const LocalAgent&) = delete;
  LocalAgent& operator=(const LocalAgent&) = delete;

  [[nodiscard]] const Hello& hello() const { return hello_; }

  void receive(Time now, const Command& command);
  /// All instances of a launch have ended.
  void finish(Time now, LaunchId id);
  /// A launch is stopped and runs again, with the rest of its gang. The next decision lists them as stops.
  void lose(Time now, LaunchId id);
  /// These nodes, ascending, lose what runs on them and take nothing until they are repaired as often as they
  /// have failed.
  void fail(Time now, std::span<const NodeId> nodes);
  void repair(std::span<const NodeId> nodes);
  /// For a driver's UsageSource to fill.
  [[nodiscard]] Monitor& monitor() { return monitor_; }
  [[nodiscard]] Placer& placer() { return *placer_; }
  /// The scores for a request; empty if none will come. An answer to anything but the open request is
  /// ignored.
  void answer(std::uint64_t request, std::vector<float> scores);

  /// Starts what can start. The decision lasts until the next round.
  const LocalDecision& decide(Time now);
  [[nodiscard]] const Launch& launch(LaunchId id) const { return launches_[id].launch; }
  /// When to call `decide` if nothing happens before; kNever if there is no need.
  [[nodiscard]] Time wake_time() const;

  /// Overwrites `report` with the state now and the news since the last report.
  void report(Time now, Report& report);

  /// Ascending.
  [[nodiscard]] std::vector<JobId> jobs() const { return queue_.job_ids(); }
  /// As of the last round. Nothing if the job is unknown or all its instances have started.
  [[nodiscard]] std::optional<Reason> explain(Time now, JobId job) const;

  // For a live cluster, whose instances take time to stop and outlive their agent.

  /// Nothing more of the job starts, and it is forgotten. Its launches keep their nodes until they `finish`.
  void abandon(JobId job);
  /// Takes on a job that has come some way. By task: the instances that wait, and those that run. `resume`
  /// must follow for each that runs.
  void restore(Time now, const Assign& assign, std::span<const std::int32_t> waiting,
               std::span<const std::int32_t> running);
  /// A slot without devices gets the usual ones.
  LaunchId resume(Time now, JobId job, TaskIndex task, Slot slot, Time start);
  /// When a later arrival first started past a waiting job; kNever if none has.
  [[nodiscard]] Time overtaken_at(JobId job) const { return queue_.overtaken_at(job); }
  /// Replaces what other schedulers have of a node.
  void occupy(NodeId node, const Occupancy& others);
  /// For a launch of one instance that runs on another node than was planned. False if that has no room.
  bool move(LaunchId id, NodeId node);
  /// For a launch that has run past its estimate: expects it to take as long again, and the task's unstarted
  /// instances as long in all. Returns the new end. Reservations keep to the first estimate, so that an
  /// overrun cannot put them off.
  Time extend(Time now, LaunchId id);
  /// From now on, with `Grain::kInstance`, `scorecard` says how a launch's node was chosen, if the placer had
  /// a choice and scores.
  void keep_scorecards() { placement_.rate_into(scorecard_); }
  [[nodiscard]] const Scorecard& scorecard(LaunchId id) const { return scorecards_.at(id); }

  /// Only a failure of a node needs less than a turn, so that the instances on other nodes run on.
  void set_grain(Grain grain) { grain_ = grain; }
  /// Whether summaries list their rooms. They do unless this says otherwise.
  void set_reports_rooms(bool reports) { reports_rooms_ = reports; }
  /// Whether summaries have what a controller needs. They have not unless this says so.
  void set_controlled(bool controlled) { controlled_ = controlled; }

 private:
  /// A turn that waits for scores.
  struct Paused {
    TaskRef ref;
    JobId job = 0;
    Time deadline = 0;
    std::optional<std::vector<float>> scores;
  };

  /// For an order that plans: brings its facts up to date, and starts the task that a node is kept for if it
  /// fits. False if that turn was paused.
  bool follow_plan(Time now);
  /// Whether the order may keep a node for this task: not against any rule.
  [[nodiscard]] bool may_keep_node(TaskRef ref) const;
  void assign(Time now, const Assign& assign);
  void scale(Time now, const Scale& scale);
  void report_rooms(Time now, Summary& summary);
  void report_stuck(Summary& summary) const;
  /// False if the turn was paused.
  bool take_turn(Time now, TaskRef ref);
  /// False if the turn stays paused.
  bool resume_turn(Time now, const Paused& paused);
  void end_turn(Time now, TaskRef ref);
  void launch_slots(Time now, TaskRef ref, std::span<const Slot> slots);
  /// For instances that have their nodes.
  LaunchId track(Time now, TaskRef ref, std::span<const Slot> slots, Time start);
  /// Frees what a launch holds.
  void release(Time now, LaunchId id);
  /// Stops the launches that are `hit`, and the rest of their gangs, and queues their instances again.
  void lose_where(Time now, const std::function<bool(LaunchId)>& hit);
  void evict(Time now, JobId job);
  /// Drops the turn and the node that wait for a job which has left.
  void forget(JobId job);

  Hello hello_;
  NodePool nodes_;
  SummaryKinds kinds_;
  Monitor monitor_;
  NodePower power_;
  TaskQueue queue_;
  std::unique_ptr<Placer> placer_;
  PlacementContext placement_;
  Launches launches_;
  StartRules rules_;
  RunningWork running_work_;
  ReservedNode reserved_;

  /// Of the turn under way.
  Scorecard scorecard_;
  std::unordered_map<LaunchId, Scorecard> scorecards_;
  BacklogForecast forecast_;
  std::optional<Paused> paused_;
  std::uint64_t last_request_ = 0;
  LocalDecision decision_;
  /// From commands, for the next decision.
  std::vector<LaunchId> stops_;
  std::vector<Switch> switches_;
  Report news_;
  bool reports_rooms_ = true;
  bool controlled_ = false;

  bool labelled_ = false;
  /// Whether others may use or take away its nodes.
  bool shared_ = false;
  Grain grain_ = Grain::kTurn;
  /// By node: how many outages it is in.
  std::vector<std::int32_t> outages_;
  Resources down_;
};

}  // namespace fedsched
