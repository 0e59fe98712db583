#pragma once

#include <optional>
#include <vector>

#include "local/placement_context.hpp"
#include "local/queue/task_queue.hpp"
#include "local/rules/reservation.hpp"

namespace fedsched {

/// The StartRules say which task is placed next, and which nodes it may use. This is where gangs, labels and
/// reservations hold, whatever the order and the placer do.
class StartRules {
 public:
  /// All five must outlive the rules.
  StartRules(NodePool& nodes, TaskQueue& queue, PlacementContext& context, const Launches& launches,
             LaunchEnds& ends)
      : nodes_(nodes), queue_(queue), placement_(context), reservation_(nodes, launches, ends) {}

  /// Begins a series of placements on the nodes of `among`, during which nothing ends. Some task must be
  /// ready.
  void begin_round(const std::vector<NodeId>& among);
  /// Finds the next task that may start, and begins its placement in the PlacementContext. Some task must be
  /// ready.
  std::optional<TaskRef> begin_placement(Time now);
  /// Begins a placement of one instance of this task, on any node, if it fits.
  bool begin_placement(Time now, TaskRef ref);
  /// Ends a placement once the placer has chosen: completes a gang, and puts the slots on the cluster's
  /// nodes.
  void end_placement();

  /// Makes the reservation that holds against jobs which have not come yet, if there is one.
  const Reservation& reserve_for_head(Time now);
  [[nodiscard]] const Reservation& reservation() const { return reservation_; }
  /// Call this when a job or a node has come or gone.
  void drop_reservation() { reservation_.drop(); }

 private:
  /// Whether a placement may use all free room, or only what the reservation leaves spare.
  enum class Room : std::uint8_t { kAll, kSpare };

  /// The nodes of `among` that the task's selector and the nodes' taints allow.
  const std::vector<NodeId>& allowed(TaskRef ref, const std::vector<NodeId>& among);
  bool fits(TaskRef ref, const NodePool& pool, const std::vector<NodeId>& among);
  bool begin(Time now, TaskRef ref, Room room, const std::vector<NodeId>& among);
  /// Whether nothing at all may start before `head`, which has been found not to fit.
  bool drains_for(Time now, TaskRef head);
  bool reserve(Time now, TaskRef head);
  std::optional<TaskRef> backfill(Time now, const Amounts& idle);

  NodePool& nodes_;
  TaskQueue& queue_;
  PlacementContext& placement_;
  Reservation reservation_;
  /// The room of the placement under way.
  Room room_ = Room::kAll;
  /// During a round: the nodes that may still have room for some ready task, and their frontier.
  std::vector<NodeId> open_;
  bool open_is_stale_ = false;
  Frontier open_rooms_;
  std::vector<NodeId> allowed_;
};

}  // namespace fedsched
