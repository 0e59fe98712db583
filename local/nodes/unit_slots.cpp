#include "local/nodes/unit_slots.hpp"

namespace fedsched {

std::vector<NodeRoom> rooms_on(const NodePool& nodes, std::span<const NodeId> among) {
  std::vector<NodeRoom> rooms(among.size());
  for (std::size_t i = 0; i < among.size(); ++i) {
    const NodeId node = among[i];
    rooms[i].room = nodes.room(node);
    for (const std::int64_t idle : nodes.devices(node))
      rooms[i].devices.push_back(static_cast<std::int16_t>(idle));
    if (nodes.has_bounds()) rooms[i].slots = nodes.instances_left(node);
    rooms[i].labels = &nodes.labels(node);
  }
  return rooms;
}

TaskSlots pack_on(const Unit& unit, std::span<const NodeId> among, std::span<const NodeRoom> rooms,
                  Time length) {
  TaskSlots slots;
  for (const auto& [room, part, count, devices] :
       pack_unit(unit, rooms, length).value_or(std::vector<PackedSlot>()))
    slots.push_back({unit.parts[part].task, {among[room], count, devices}});
  return slots;
}

bool reserve_all(NodePool& nodes, TaskSlots& slots) {
  for (auto next = slots.begin(); next != slots.end(); ++next) {
    const Resources& demand = next->task->demand;
    Slot& slot = next->slot;
    if (nodes.count_that_fit(slot.node, demand, slot.count) < slot.count) {
      for (auto done = slots.begin(); done != next; ++done) nodes.release(done->slot, done->task->demand);
      return false;
    }
    if (demand.gpu > 0 && !nodes.devices_suit(slot, demand.gpu))
      slot.devices = nodes.tightest_devices(slot.node, demand.gpu);
    nodes.reserve(slot, demand);
  }
  return true;
}

}  // namespace fedsched
