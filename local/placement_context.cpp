#include "local/placement_context.hpp"

#include "common/base/error.hpp"

namespace fedsched {

bool PlacementContext::begin(Time now, const Task& task, std::int32_t instances,
                             const std::vector<NodeId>& among) {
  now_ = now;
  task_ = &task;
  demand_ = task.demand;
  remaining_ = instances_ = instances;
  slots_.clear();
  is_restricted_ = false;
  nodes_.find_room(demand_, among, candidates_);
  return !candidates_.empty();
}

std::int32_t PlacementContext::count_all(std::int32_t most) const {
  std::int32_t all = 0;
  for (auto node = candidates_.begin(); node != candidates_.end() && all < most; ++node)
    all += count(*node, most - all);
  return all;
}

void PlacementContext::fill(NodeId node) {
  if (demand_.gpu > 0) {
    while (remaining_ > 0 && fits(node)) take(node);
  } else if (const std::int32_t fitting = count(node, remaining_); fitting > 0) {
    put({node, fitting, 0});
  }
}

void PlacementContext::put(const Slot& slot) {
  require(slot.count <= remaining_, "a placer places no more instances than there are");
  require(slot.node < limits_.size() && slot.count <= limit(slot.node),
          "a placer keeps to the rules' limits");
  nodes_.reserve(slot, demand_);
  if (is_restricted_) limits_[slot.node] -= slot.count;
  remaining_ -= slot.count;
  std::uint32_t& position = slot_of_[slot.node];
  if (demand_.gpu == 0 && position < slots_.size() && slots_[position].node == slot.node) {
    slots_[position].count += slot.count;
  } else {
    position = static_cast<std::uint32_t>(slots_.size());
    slots_.push_back(slot);
  }
}

}  // namespace fedsched
