#pragma once

#include <optional>
#include <vector>

#include "local/nodes/launch_ends.hpp"

namespace fedsched {

/// The room that a task will get once enough running instances have ended by their estimates, and what that
/// leaves to others: all the room for those that end by then, and the spare room for the rest.
///
/// Work that keeps to this never moves the reservation later. If the time has passed, because something has
/// overrun, nothing may end "by then" any more.
class Reservation {
 public:
  /// Both must outlive it.
  Reservation(const NodePool& nodes, const Launches& launches, LaunchEnds& ends)
      : nodes_(nodes), launches_(launches), ends_(ends) {}

  /// For a task that cannot start now. False, and no reservation, if the open nodes could never hold it.
  ///
  /// A `strict` one that is overdue leaves nothing spare on any node that suits the task. It cannot know
  /// which overrun ends first, and whichever does must bring the task nearer.
  bool plan(Time now, TaskRef ref, const Task& task, std::int32_t instances, bool strict);
  /// The quick part of a strict `plan`, which finds the commonest: an overdue one, for one instance, that
  /// leaves nothing. False if it is not plainly that.
  bool plan_to_drain(Time now, TaskRef ref, const Task& task);
  void drop() { holder_.reset(); }

  [[nodiscard]] const std::optional<TaskRef>& holder() const { return holder_; }

  // While there is a holder:
  [[nodiscard]] Time time() const { return time_; }
  [[nodiscard]] bool ends_in_time(Time now, Time estimate) const {
    return now < time_ && estimate <= time_ - now;
  }
  /// If so, `spare` means nothing.
  [[nodiscard]] bool leaves_nothing() const { return leaves_nothing_; }
  [[nodiscard]] NodePool& spare() { return pools_.back(); }
  [[nodiscard]] const NodePool& spare() const { return pools_.back(); }
  /// For instances in the spare room, once the cluster's own pool has them.
  void note_start(std::span<const Slot> slots, const Resources& demand);

 private:
  /// Releases launches from `later()` until the instances fit, and sets the time.
  bool await_room(Time now, const Resources& demand, std::int32_t instances, bool strict);
  /// Takes the room that is not free yet first, which leaves most to others now.
  void set_aside(const Resources& demand, std::int32_t instances);
  /// The nodes at that time, with the task on them.
  NodePool& later() { return pools_.front(); }

  const NodePool& nodes_;
  const Launches& launches_;
  LaunchEnds& ends_;
  std::optional<TaskRef> holder_;
  Time time_ = 0;
  /// Later and spare, from the first plan on.
  std::vector<NodePool> pools_;
  /// The nodes that could hold an instance when empty, ascending.
  std::vector<NodeId> suited_;
  bool leaves_nothing_ = false;
  /// Where `plan_to_drain` looks first.
  LaunchId cursor_ = 0;
};

}  // namespace fedsched
