#pragma once

#include <optional>
#include <vector>

#include "local/nodes/elastic_nodes.hpp"
#include "local/placement_context.hpp"
#include "local/queue/task_queue.hpp"
#include "local/rules/reservations.hpp"

namespace fedsched {

/// The StartRules say which task is placed next, and which nodes it may use. This is where gangs, labels and
/// reservations hold, where fixed nodes go before elastic ones, and where tasks without GPUs are kept off GPU
/// nodes, whatever the order and the placer do.
///
/// The next task is the first in line that fits. Before it may pass the head of a pool that is protected
/// against it, that head gets a reservation, and the search begins again.
class StartRules {
 public:
  /// All six must outlive the rules.
  StartRules(NodePool& nodes, const ElasticNodes& elastic, TaskQueue& queue, PlacementContext& context,
             const Launches& launches, const LaunchEnds& ends);

  /// Begins a series of placements, during which nothing ends.
  void begin_round();
  /// Finds the next task that may start, and begins its placement in the PlacementContext. If there is none,
  /// the round is over, and `reservations` are those that hold against jobs which have not come yet.
  std::optional<TaskRef> begin_placement(Time now);
  /// If the task is in a gang of several, the rules have placed it themselves, and these are the slots of the
  /// whole gang. They are not reserved yet.
  [[nodiscard]] TaskSlots& packed() { return packed_; }
  /// Ends a placement once the placer has chosen, and completes a gang.
  void end_placement();

  [[nodiscard]] Reservations& reservations() { return reservations_; }
  [[nodiscard]] const Reservations& reservations() const { return reservations_; }
  /// Returns when a task from elsewhere would get its room here. Returns kNever if it would get no
  /// reservation.
  Time offer(Time now, const Unit& unit, Tier tier);

 private:
  std::optional<TaskRef> find_next(Time now);
  /// The first task in line that fits around the reservations.
  std::optional<TaskRef> search(Time now);
  /// The open nodes that the task's selector and the nodes' taints allow.
  const std::vector<NodeId>& allowed(TaskRef ref);
  /// Begins the task's placement. Returns false if the task cannot start.
  bool begin(Time now, TaskRef ref);
  bool pack(Time now, TaskRef ref);
  void keep_off_gpus(std::int32_t unit);
  void reserve(Time now, TaskRef head);
  void end_round(Time now);

  NodePool& nodes_;
  const ElasticNodes& elastic_;
  TaskQueue& queue_;
  PlacementContext& placement_;
  Reservations reservations_;
  /// Whether some nodes have GPUs and some have none.
  bool has_mixed_nodes_;

  /// Set if the last round left only room that no task in the line fits, or that is reserved: the line's
  /// `arrivals` then. Until another task arrives, only the nodes that have gained room need a look.
  std::optional<std::uint64_t> settled_;

  // During a round:
  /// The nodes that may still have room for some ready task.
  std::vector<NodeId> open_;
  bool open_is_stale_ = false;
  /// The pools' heads that have not been given a reservation.
  std::vector<TaskRef> heads_;
  std::vector<NodeId> allowed_;
  WindowBound bound_;
  TaskSlots packed_;
};

}  // namespace fedsched
