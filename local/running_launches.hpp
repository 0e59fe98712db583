#pragma once

#include <span>
#include <vector>

#include "local/nodes/launch.hpp"
#include "local/nodes/launch_ends.hpp"
#include "local/queue/task_queue.hpp"

namespace fedsched {

/// RunningLaunches tracks a cluster's launches from their start to their end. However a launch ends, this
/// class gives back what it held: its room on the nodes, its queue's usage and its share of the running work.
class RunningLaunches {
 public:
  /// Both must outlive this object.
  RunningLaunches(NodePool& nodes, TaskQueue& queue) : nodes_(nodes), queue_(queue) {}
  RunningLaunches(const RunningLaunches&) = delete;
  RunningLaunches& operator=(const RunningLaunches&) = delete;

  const RunningLaunch& operator[](LaunchId id) const { return table_[id]; }
  [[nodiscard]] const Launches& table() const { return table_; }
  [[nodiscard]] const LaunchEnds& ends() const { return ends_; }
  /// The amount x seconds that the running instances are expected to have left.
  [[nodiscard]] Amounts work_left(Time now) const {
    return at_least_zero(work_ - (demand_ * to_seconds(now - counted_)));
  }
  /// When the next launch reaches its expected end.
  [[nodiscard]] Time next_overrun() const { return ends_.first().time; }
  /// Puts off the expected end of each launch that has reached it: to what the rest of its task is known to
  /// take, or else to the task's estimate, or else by as long as the launch had run. Until one of the task's
  /// instances has ended, the unstarted ones are expected to take as long.
  void revise_overruns(Time now);

  /// Records a launch of the task's next instances, whose `slots` are already reserved on the nodes. The
  /// caller tells the queue that they have started.
  LaunchId add(Time now, TaskRef ref, std::span<const Slot> slots, Time start);
  /// Records instances that have run since `start`, which the queue counts as running, and reserves their
  /// slot.
  LaunchId adopt(Time now, TaskRef ref, Slot slot, Time start);
  /// Ends a launch whose instances have all ended. The result is that of `TaskQueue::finish`.
  std::optional<std::vector<Time>> finish(Time now, LaunchId id);

  /// Stops a launch and the rest of its gang, and queues their instances again.
  void requeue(Time now, LaunchId id);
  /// Does the same for every launch with an instance on one of `nodes`, which are ascending.
  void requeue_on(Time now, std::span<const NodeId> nodes);
  /// Stops the job's launches, and returns their instances. Orphans, which an earlier attempt has left, go
  /// on.
  std::vector<InstanceRange> stop_job(Time now, JobId job);
  /// Replaces `stops` with the launches that have been stopped since the last call.
  void take_stops(std::vector<LaunchId>& stops) {
    stops.swap(stops_);
    stops_.clear();
  }
  /// Notes that a launch is being preempted, and should be gone by then.
  void mark_preempted(LaunchId id, Time gone_by);
  /// Replaces the count of earlier preemptions, for a driver that numbers the instances itself.
  void set_preemptions(LaunchId id, std::int32_t count) { table_[id].launch.history.preemptions = count; }
  /// The jobs whose preempted instances have been queued again. The caller removes them.
  [[nodiscard]] std::set<JobId>& displaced() { return displaced_; }
  /// Of the launches that may be preempted: the lowest priority, and when the next will have run for
  /// `length`.
  [[nodiscard]] std::optional<std::int32_t> lowest_preemptible_priority() const {
    return preemptible_.empty() ? std::nullopt : std::optional(preemptible_.begin()->first);
  }
  [[nodiscard]] Time next_to_reach(Time now, Time length) const;

  /// Detaches the job's launches from the queue. They keep their nodes until they `finish`.
  void orphan(Time now, JobId job);

  /// Moves a launch of one instance to another node. Returns false, and changes nothing, if that has no room.
  bool move(LaunchId id, NodeId node);

 private:
  /// Adds a launch to what is kept by expected end, or with a `sign` of -1 takes it out.
  void count(Time now, LaunchId id, int sign, bool overdue = false);
  /// Frees what a launch holds. Its record stays readable until the next `add`.
  void release(Time now, LaunchId id);
  /// Takes a launch off its queue's accounts.
  void discharge(Time now, const RunningLaunch& running);
  void count_preemptible(const RunningLaunch& running, int sign);
  /// Stops a launch before its end, and returns its instances.
  InstanceRange stop(Time now, LaunchId id);
  template <class IsLost>
  void requeue_if(Time now, const IsLost& is_lost);

  NodePool& nodes_;
  TaskQueue& queue_;
  Launches table_;
  LaunchEnds ends_;
  /// The launches' summed demand, and the work that they had left at the time `counted_`.
  Amounts demand_;
  Amounts work_;
  Time counted_ = 0;
  std::vector<LaunchId> stops_;
  /// How many launches of each priority may be preempted.
  std::map<std::int32_t, std::int64_t> preemptible_;
  std::set<JobId> displaced_;
};

}  // namespace fedsched
