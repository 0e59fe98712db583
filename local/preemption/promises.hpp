#pragma once

#include "local/nodes/unit_slots.hpp"
#include "local/task_starter.hpp"

namespace fedsched {

/// Promises hold the room that preemption frees for the jobs that it was freed for.
///
/// A promise names the slots of one gang, or of some instances of another task. Nothing else starts on their
/// nodes, and they count against their queue's allowance. They start as soon as their victims have gone.
class Promises {
 public:
  struct Promise {
    JobId job = 0;
    TaskRef ref;
    TaskSlots slots;
    /// A promise lapses if a victim does not end, or if something else has taken its room or its quota.
    Time lapses = 0;
    /// The name of one victim; empty if it waits only for its quota or for earlier victims.
    std::string victim;
  };

  /// All three must outlive this object.
  Promises(NodePool& nodes, TaskQueue& queue, TaskStarter& starter)
      : nodes_(nodes), queue_(queue), starter_(starter) {}

  [[nodiscard]] const std::vector<Promise>& all() const { return all_; }
  /// How many of the task's instances have a promise.
  [[nodiscard]] std::int32_t instances_of(TaskRef ref) const;
  [[nodiscard]] Time next_lapse() const;

  void add(std::vector<Promise> promises);
  /// Starts the promised instances that now have their room.
  void keep(const TaskStarter::Round& round);
  /// Drops the promises that have lapsed, or whose instances have started elsewhere. Returns whether there
  /// were any.
  bool drop_needless(Time now);
  /// Call this before the job leaves the queue.
  void drop_job(JobId job);
  /// `nodes` are ascending.
  void drop_on(std::span<const NodeId> nodes);

 private:
  template <class Test>
  bool drop_if(const Test& test);
  void count(const Promise& promise, int sign);
  void hold_nodes();

  NodePool& nodes_;
  TaskQueue& queue_;
  TaskStarter& starter_;
  std::vector<Promise> all_;
};

}  // namespace fedsched
