#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "common/messages.hpp"
#include "local/kept_node.hpp"
#include "local/node_power.hpp"
#include "local/placer.hpp"
#include "local/running_work.hpp"
#include "local/task_queue.hpp"

namespace fedsched {

/// Reused once its launch has finished.
using LaunchId = std::uint32_t;

/// Instances of one task that start together. They are numbered through the slots from `first_instance`.
/// Those that share rates get a launch for each slot, since each node has its own speed.
struct Launch {
  JobId job = 0;
  TaskIndex task = 0;
  std::int32_t first_instance = 0;
  std::vector<Slot> slots;
  /// Valid until the launch ends.
  const Task* spec = nullptr;
};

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
  /// Whether summaries list their rooms. They do unless this says otherwise.
  void set_reports_rooms(bool reports) { reports_rooms_ = reports; }
  /// Whether summaries have what a controller needs. They have not unless this says so.
  void set_controlled(bool controlled) { controlled_ = controlled; }

 private:
  struct Running {
    Launch launch;
    TaskRef ref;
    std::int32_t count = 0;
    Time start = 0;
    Time expected_end = 0;
  };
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
  /// Finds the next task that fits, and begins its turn.
  std::optional<TaskRef> begin_turn(Time now);
  /// False if the turn was paused.
  bool take_turn(Time now, TaskRef ref);
  /// False if the turn stays paused.
  bool resume_turn(Time now, const Paused& paused);
  void end_turn(Time now, TaskRef ref);
  void launch_slots(Time now, TaskRef ref, std::span<const Slot> slots);
  /// Frees what a launch holds.
  void release(Time now, LaunchId id);
  void evict(Time now, JobId job);
  /// Drops the turn and the node that wait for a job which has left.
  void forget(JobId job);

  Hello hello_;
  NodePool nodes_;
  Monitor monitor_;
  NodePower power_;
  TaskQueue queue_;
  std::unique_ptr<Placer> placer_;
  Placing placing_;
  Slab<Running> launches_;
  RunningWork running_work_;
  KeptNode kept_;

  Outlook outlook_;
  std::optional<Paused> paused_;
  std::uint64_t last_request_ = 0;
  LocalDecision decision_;
  /// From commands, for the next decision.
  std::vector<LaunchId> stops_;
  std::vector<Switch> switches_;
  Report news_;
  bool reports_rooms_ = true;
  bool controlled_ = false;

  /// During a round: the nodes that may still have room for some ready task, and their frontier.
  std::vector<NodeId> open_;
  Frontier open_rooms_;
};

}  // namespace fedsched
