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
  nodes_->find_room(demand_, among, candidates_);
  return !candidates_.empty();
}

bool PlacementContext::takes_all_room() const {
  if (std::ssize(candidates_) > remaining_) return false;
  std::int32_t spare = remaining_;
  for (const NodeId node : candidates_) {
    spare -= nodes_->count_that_fit(node, demand_, spare + 1);
    if (spare < 0) return false;
  }
  return true;
}

void PlacementContext::fill(NodeId node) {
  if (demand_.gpu > 0) {
    while (remaining_ > 0 && fits(node)) take(node);
  } else if (const std::int32_t count = nodes_->count_that_fit(node, demand_, remaining_); count > 0) {
    put({node, count, 0});
  }
}

void PlacementContext::put(const Slot& slot) {
  require(slot.count <= remaining_, "a placer places no more instances than there are");
  nodes_->reserve(slot, demand_);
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
