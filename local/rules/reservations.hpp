#pragma once

#include <span>
#include <vector>

#include "common/scheduling/backfill.hpp"
#include "local/nodes/launch_ends.hpp"
#include "local/nodes/unit_slots.hpp"

namespace fedsched {

/// Reservations set room aside for waiting tasks, their *holders*. Each is for the time at which enough
/// running instances are expected to have ended. Other tasks may backfill: those that end by then may use all
/// the room, and the rest only the spare room, which the holder will not need.
///
/// A node belongs to one reservation at most. Reservations describe one moment: clear them and add them anew
/// after anything has changed.
class Reservations {
 public:
  struct Reservation {
    TaskRef holder;
    Time time = 0;
    bool is_pinned = false;
  };
  /// A Pin keeps nodes for a task that preemption has promised them to. Nothing backfills there.
  struct Pin {
    TaskRef holder;
    std::vector<NodeId> nodes;
  };
  /// What a reservation leaves of one node.
  struct Hold {
    /// A position in `all()`.
    std::int32_t reservation = RoomGroup::kUnreserved;
    Resources spare;
    std::int32_t spare_instances = 0;
  };
  /// What a task needs, in order to start.
  struct Need {  // NOLINT(bugprone-exception-escape): moving the unit never allocates
    Unit unit;
    PoolId pool;
    /// Includes every node that has room for an instance now.
    const std::vector<NodeId>& open;
    /// For a starving task whose reservation has come and gone: launches that began at this time or later are
    /// not waited for. Every node that helps the task is drained instead, since any of them may end first.
    Time drains_from = kNever;
  };

  /// All four must outlive the reservations.
  Reservations(const NodePool& nodes, const Pools& pools, const Launches& launches, const LaunchEnds& ends)
      : nodes_(nodes),
        pools_(pools),
        launches_(launches),
        ends_(ends),
        later_(nodes),
        is_planned_(nodes.size()),
        holds_(nodes.size()) {}

  /// Removes all reservations but the pins.
  void clear();
  /// Replaces the pins, from the next `clear` on.
  void pin(std::vector<Pin> pins) { pins_ = std::move(pins); }
  [[nodiscard]] bool is_pinned_for(TaskRef ref) const {
    return std::ranges::any_of(pins_, [&](const Pin& pin) { return pin.holder == ref; });
  }
  /// Returns when the need could be met on the nodes that are not reserved, or kNever if it could not.
  Time earliest_start(Time now, const Need& need);
  /// Whether the need would be met once the launches that are overdue have ended.
  bool awaits_only_overdue(const Need& need);
  /// Reserves room at the `earliest_start`, and returns that. Backfill must end by then, and by `deadline`.
  Time add(Time now, TaskRef holder, const Need& need, Time deadline);
  /// Does the same, but keeps the last such plan for up to a minute while its nodes have the same room.
  /// Planning is costly on a busy cluster, and this may miss only that other nodes would be free sooner.
  Time add_or_keep(Time now, JobId job, TaskRef holder, const Need& need, Time deadline);
  /// The earliest of the reservations' deadlines, at which they must be planned anew.
  [[nodiscard]] Time next_deadline() const { return next_deadline_; }

  [[nodiscard]] std::span<const Reservation> all() const { return reservations_; }
  [[nodiscard]] std::span<const NodeId> held() const { return held_; }
  [[nodiscard]] const Hold& hold(NodeId node) const { return holds_[node]; }
  /// How many instances, up to `most`, could start on a node now.
  [[nodiscard]] Fit fit(Time now, NodeId node, const Resources& demand, std::int32_t most) const;
  /// The rooms of the nodes `among`, for a gang of several tasks.
  [[nodiscard]] std::vector<NodeRoom> rooms(Time now, std::span<const NodeId> among) const;
  void add_to(WindowBound& bound, Time now, NodeId node) const;

 private:
  struct KeptPlan {
    struct Node {
      NodeId node = 0;
      Resources room;
      Hold hold;
    };
    JobId job = 0;
    TaskIndex task = 0;
    Time time = 0;
    Time expires = 0;
    std::vector<Node> nodes;
  };

  void begin_reservation(TaskRef holder, Time time, Time deadline);
  [[nodiscard]] Time window_of(Time now, const Hold& hold) const {
    return window_until(now, reservations_[static_cast<std::size_t>(hold.reservation)].time);
  }
  /// Begins a plan with the room that is free now.
  void begin_plan(const Need& need);
  /// Adds to `missing_`, with this sign, how many instances of each part fit a node of the plan.
  void count_room(NodeId node, const Need& need, int sign);
  [[nodiscard]] bool is_met(const Need& need) const;
  /// Takes a launch off the nodes of the plan.
  void plan_without(LaunchId launch, const Need& need);
  /// Brings a node of `later_` into the plan. Returns false if the need may not use it.
  bool plan_with(NodeId node, const Need& need);
  /// Puts the holder's instances on `later_`. It takes the room that is not free yet first, which leaves most
  /// to others now.
  void set_aside(const Resources& demand, std::int32_t instances);
  void set_aside(const Unit& gang);
  /// Gives a node of `later_` to the last reservation, which leaves the room there as spare.
  void hold_rest(NodeId node, bool wants_gpu);
  /// Gives a node to the last reservation.
  void hold(NodeId node, const Resources& spare, std::int32_t spare_instances);

  const NodePool& nodes_;
  const Pools& pools_;
  const Launches& launches_;
  const LaunchEnds& ends_;
  std::vector<Reservation> reservations_;
  Time next_deadline_ = kNever;
  KeptPlan kept_;
  std::vector<Pin> pins_;
  /// The nodes as they will be at the last `earliest_start`. Only those that it has looked at, which
  /// `planned_` lists, are up to date.
  NodePool later_;
  std::vector<NodeId> planned_;
  std::vector<bool> is_planned_;
  /// For each part of the need: how many of its instances would have no room in the plan, even on their own.
  std::vector<std::int64_t> missing_;
  /// By node.
  std::vector<Hold> holds_;
  std::vector<NodeId> held_;
};

}  // namespace fedsched
