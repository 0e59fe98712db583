#include "local/kept_node.hpp"

#include <algorithm>

namespace fedsched {

void KeptNode::note_start(std::span<const Slot> slots, Time expected_end) {
  for (const Slot& slot : slots) busy_until_[slot.node] = std::max(busy_until_[slot.node], expected_end);
}

void KeptNode::note_finish(std::span<const Slot> slots) {
  for (const Slot& slot : slots) {
    if (nodes_.running(slot.node) == 0) busy_until_[slot.node] = 0;
  }
}

void KeptNode::keep(const Claim& claim, const Resources& demand) {
  claim_ = claim;
  others_ = nodes_.all();
  others_.erase(std::ranges::min_element(others_, {}, [&](NodeId node) {
    return nodes_.is_open(node) && demand.fits_in(nodes_.capacity(node)) ? busy_until_[node] : kNever;
  }));
}

}  // namespace fedsched
