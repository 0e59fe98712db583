#include "local/rules/reserved_node.hpp"

#include <algorithm>

namespace fedsched {

void ReservedNode::note_start(std::span<const Slot> slots, Time expected_end) {
  for (const Slot& slot : slots) busy_until_[slot.node] = std::max(busy_until_[slot.node], expected_end);
}

void ReservedNode::note_finish(std::span<const Slot> slots) {
  for (const Slot& slot : slots) {
    if (nodes_.running(slot.node) == 0) busy_until_[slot.node] = 0;
  }
}

void ReservedNode::reserve(const Claim& claim, const Resources& demand) {
  demand_ = demand;
  unreserved_ = nodes_.all();
  const auto chosen = std::ranges::min_element(
      unreserved_, {}, [&](NodeId node) { return suits(node) ? busy_until_[node] : kNever; });
  if (chosen == unreserved_.end() || !suits(*chosen)) return;
  claim_ = claim;
  node_ = *chosen;
  unreserved_.erase(chosen);
}

bool ReservedNode::suits(NodeId node) const {
  return nodes_.is_open(node) && nodes_.count_when_empty(node, demand_, 1) > 0 &&
         !has_taints(nodes_.labels(node));
}

}  // namespace fedsched
