// These functions pack a Unit onto a NodePool's nodes, and reserve the result.
#pragma once

#include "common/scheduling/gang_packing.hpp"
#include "local/nodes/node_pool.hpp"

namespace fedsched {

/// A TaskSlot is a slot for one of a unit's tasks.
struct TaskSlot {
  const Task* task = nullptr;
  Slot slot;
};
using TaskSlots = std::vector<TaskSlot>;

/// The room on each of the nodes `among`, with nothing reserved.
std::vector<NodeRoom> rooms_on(const NodePool& nodes, std::span<const NodeId> among);

/// Packs a unit that runs for `length` into `rooms`, which are those of the nodes `among`. Returns no slots
/// if it does not fit.
TaskSlots pack_on(const Unit& unit, std::span<const NodeId> among, std::span<const NodeRoom> rooms,
                  Time length = 0);
inline TaskSlots pack_on(const Unit& unit, std::span<const NodeId> among, const NodePool& nodes) {
  return pack_on(unit, among, rooms_on(nodes, among));
}

/// Reserves all the slots, or returns false and reserves none. A slot whose devices are taken gets others.
bool reserve_all(NodePool& nodes, TaskSlots& slots);

}  // namespace fedsched
