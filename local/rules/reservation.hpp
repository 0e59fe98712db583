#pragma once

#include <optional>
#include <vector>

#include "local/nodes/launch_ends.hpp"

namespace fedsched {

/// A Reservation is the room that a waiting task, its holder, will get once enough running instances have
/// ended by their estimates. Other tasks may backfill around it: those that end by then may use all the room,
/// and the rest only the spare room, which the holder will not need.
///
/// Work that keeps to this never moves the reservation later. If the time has passed, because something has
/// overrun, nothing may end "by then" any more.
class Reservation {
 public:
  /// All three must outlive the reservation.
  Reservation(const NodePool& nodes, const Launches& launches, LaunchEnds& ends)
      : nodes_(nodes), launches_(launches), ends_(ends) {}

  /// Reserves room for a task that cannot start now. Returns false, and leaves no reservation, if the open
  /// nodes could never hold the task.
  ///
  /// A `strict` reservation that is overdue leaves nothing spare on any node that suits the task. It cannot
  /// know which overrun ends first, and whichever does must bring the task nearer.
  bool plan(Time now, TaskRef ref, const Task& task, std::int32_t instances, bool strict);
  /// Tries the commonest case of a strict `plan` quickly: an overdue reservation for one instance, which
  /// leaves nothing to backfill. Returns false, and reserves nothing, if that is not plainly the case.
  bool plan_to_drain(Time now, TaskRef ref, const Task& task);
  void drop() { holder_.reset(); }

  [[nodiscard]] const std::optional<TaskRef>& holder() const { return holder_; }

  // While there is a holder:
  [[nodiscard]] Time time() const { return time_; }
  [[nodiscard]] bool ends_in_time(Time now, Time estimate) const {
    return now < time_ && estimate <= time_ - now;
  }
  /// Whether nothing at all may backfill, in which case `spare` means nothing.
  [[nodiscard]] bool leaves_nothing() const { return leaves_nothing_; }
  [[nodiscard]] NodePool& spare() { return pools_.back(); }
  [[nodiscard]] const NodePool& spare() const { return pools_.back(); }
  /// Records instances that start in the spare room. The cluster's own pool must have them already.
  void note_start(std::span<const Slot> slots, const Resources& demand);

 private:
  /// Releases launches from `later()` until the instances fit, and sets the time.
  bool await_room(Time now, const Resources& demand, std::int32_t instances, bool strict);
  /// Puts the holder's instances on `later()`. It takes the room that is not free yet first, which leaves
  /// most to others now.
  void set_aside(const Resources& demand, std::int32_t instances);
  /// The nodes as they will be at the reservation's time, with the holder on them.
  NodePool& later() { return pools_.front(); }

  const NodePool& nodes_;
  const Launches& launches_;
  LaunchEnds& ends_;
  std::optional<TaskRef> holder_;
  Time time_ = 0;
  /// The pools `later()` and `spare()`; empty until the first plan.
  std::vector<NodePool> pools_;
  /// The nodes that could hold an instance when empty, ascending.
  std::vector<NodeId> suited_;
  bool leaves_nothing_ = false;
  /// Where `plan_to_drain` looks first.
  LaunchId cursor_ = 0;
};

}  // namespace fedsched
