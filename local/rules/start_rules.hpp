#pragma once

#include <optional>
#include <vector>

#include "local/placement_context.hpp"
#include "local/queue/task_queue.hpp"
#include "local/rules/reservation.hpp"

namespace fedsched {

/// Says which task gets the next turn at the nodes, and on which of them. This is where gangs, labels and
/// reservations hold, whatever the order and the placer do.
class StartRules {
 public:
  /// All must outlive it.
  StartRules(NodePool& nodes, TaskQueue& queue, PlacementContext& context, const Launches& launches,
             LaunchEnds& ends)
      : nodes_(nodes), queue_(queue), placement_(context), reservation_(nodes, launches, ends) {}

  /// For a series of turns `among` some nodes, during which nothing ends. Needs a ready task.
  void begin_round(const std::vector<NodeId>& among);
  /// Finds the next task that may start, and begins its turn in the PlacementContext. Needs a ready task.
  std::optional<TaskRef> begin_placement(Time now);
  /// Begins a turn for one instance of this task, on any node, if it fits.
  bool begin_placement(Time now, TaskRef ref);
  /// Once the placer has had its say: completes a gang, and puts the turn's slots on the cluster's nodes.
  void end_placement();

  /// Makes the reservation that holds against jobs which have not come yet, if there is one.
  const Reservation& reserve_for_head(Time now);
  [[nodiscard]] const Reservation& reservation() const { return reservation_; }
  /// For when a job or a node has come or gone.
  void drop_reservation() { reservation_.drop(); }

 private:
  enum class Room : std::uint8_t { kAll, kSpare };

  /// Those of `among` that its labels and their taints allow.
  const std::vector<NodeId>& allowed(TaskRef ref, const std::vector<NodeId>& among);
  bool fits(TaskRef ref, const NodePool& pool, const std::vector<NodeId>& among);
  bool begin(Time now, TaskRef ref, Room room, const std::vector<NodeId>& among);
  /// For a head that has been found not to fit: whether nothing at all may start before it.
  bool drains_for(Time now, TaskRef head);
  bool reserve(Time now, TaskRef head);
  std::optional<TaskRef> backfill(Time now, const Amounts& idle);

  NodePool& nodes_;
  TaskQueue& queue_;
  PlacementContext& placement_;
  Reservation reservation_;
  /// Of the turn under way.
  Room room_ = Room::kAll;
  /// During a round: the nodes that may still have room for some ready task, and their frontier.
  std::vector<NodeId> open_;
  bool open_is_stale_ = false;
  Frontier open_rooms_;
  std::vector<NodeId> allowed_;
};

}  // namespace fedsched
