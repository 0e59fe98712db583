#pragma once

#include <span>
#include <vector>

#include "local/nodes/launch.hpp"
#include "local/nodes/launch_ends.hpp"
#include "local/nodes/running_work.hpp"
#include "local/queue/task_queue.hpp"
#include "local/rules/reserved_node.hpp"

namespace fedsched {

/// RunningLaunches tracks a cluster's launches from their start to their end. However a launch ends, this
/// class gives back what it held: its room on the nodes, its queue's usage and its share of the running work.
class RunningLaunches {
 public:
  /// All three must outlive this object.
  RunningLaunches(NodePool& nodes, TaskQueue& queue, ReservedNode& reserved)
      : nodes_(nodes), queue_(queue), reserved_(reserved), ends_(table_) {}
  RunningLaunches(const RunningLaunches&) = delete;
  RunningLaunches& operator=(const RunningLaunches&) = delete;

  const RunningLaunch& operator[](LaunchId id) const { return table_[id]; }
  [[nodiscard]] const Launches& table() const { return table_; }
  [[nodiscard]] LaunchEnds& ends() { return ends_; }
  /// The estimated amount x seconds that the running instances have left.
  [[nodiscard]] Amounts work_left(Time now) { return work_.left(now); }

  /// Records a launch of the task's next instances, whose `slots` are already reserved on the nodes. The
  /// caller tells the queue that they have started.
  LaunchId add(Time now, TaskRef ref, std::span<const Slot> slots, Time start);
  /// Records instances that have run since `start`, which the queue counts as running, and reserves their
  /// slot.
  LaunchId adopt(Time now, TaskRef ref, Slot slot, Time start);
  /// Ends a launch whose instances have all ended. Returns whether they were their job's last.
  bool finish(Time now, LaunchId id);

  /// Stops a launch and the rest of its gang, and queues their instances again.
  void requeue(Time now, LaunchId id);
  /// Does the same for every launch with an instance on one of `nodes`, which are ascending.
  void requeue_on(Time now, std::span<const NodeId> nodes);
  /// Stops the job's launches, and returns their instances.
  std::vector<InstanceRange> stop_job(Time now, JobId job);
  /// Replaces `stops` with the launches that have been stopped since the last call.
  void take_stops(std::vector<LaunchId>& stops) {
    stops.swap(stops_);
    stops_.clear();
  }
  /// Detaches the job's launches from the queue. They keep their nodes until they `finish`.
  void orphan(JobId job);

  /// Moves a launch of one instance to another node. Returns false, and changes nothing, if that has no room.
  bool move(LaunchId id, NodeId node);
  /// Expects an overdue launch to run as long again, and returns its new end. See `LocalAgent::extend`.
  Time extend(Time now, LaunchId id);

 private:
  /// Frees what a launch holds. Its record stays readable until the next `add`.
  void release(Time now, LaunchId id);
  template <class IsLost>
  void requeue_if(Time now, const IsLost& is_lost);

  NodePool& nodes_;
  TaskQueue& queue_;
  ReservedNode& reserved_;
  Launches table_;
  LaunchEnds ends_;
  RunningWork work_;
  std::vector<LaunchId> stops_;
};

}  // namespace fedsched
