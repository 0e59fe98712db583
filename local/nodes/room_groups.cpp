#include "local/nodes/room_groups.hpp"

namespace fedsched {
namespace {

/// Merges the neighbours that `go_together`, in one pass. A merged group has the least of each room.
template <class GoTogether>
void merge_neighbours(std::vector<RoomGroup>& groups, GoTogether go_together) {
  std::size_t kept = 0;
  for (const RoomGroup& group : groups) {
    RoomGroup* const last = kept > 0 ? &groups[kept - 1] : nullptr;
    if (last == nullptr || last->kind != group.kind || last->reservation != group.reservation ||
        !go_together(*last, group)) {
      groups[kept++] = group;
      continue;
    }
    last->room = least_of(last->room, group.room);
    last->spare = least_of(last->spare, group.spare);
    last->slots = std::min(last->slots, group.slots);
    std::ranges::transform(last->partial_gpus, group.partial_gpus, last->partial_gpus.begin(),
                           std::ranges::min);
    last->nodes += group.nodes;
  }
  groups.resize(kept);
}

/// Merges equal groups, and then similar ones, until there are `most` or only one of each kind.
void merge_down(std::vector<RoomGroup>& groups, std::size_t most) {
  std::ranges::sort(groups);
  merge_neighbours(groups, [](const RoomGroup& a, const RoomGroup& b) {
    return a.room == b.room && a.spare == b.spare && a.slots == b.slots && a.partial_gpus == b.partial_gpus;
  });
  for (std::size_t before = 0; groups.size() > most && groups.size() != before;) {
    before = groups.size();
    merge_neighbours(groups, [merges = false](const RoomGroup& /*a*/, const RoomGroup& /*b*/) mutable {
      return merges = !merges;
    });
  }
}

}  // namespace

void RoomGroups::add_largest(const RoomGroup& node) {
  auto kept = largest_.begin();
  for (RoomGroup& group : largest_) {
    if (!covers(node, group)) {
      if (&*kept != &group) *kept = std::move(group);
      ++kept;
    } else if (keeps_all_) {
      others_.push_back(std::move(group));
    }
  }
  largest_.erase(kept, largest_.end());
  largest_.push_back(node);
}

void RoomGroups::finish(std::vector<RoomGroup>& groups) {
  if (largest_.size() > kMaxSummaryRooms / 2) merge_down(largest_, kMaxSummaryRooms / 2);
  groups.insert(groups.end(), largest_.begin(), largest_.end());
  if (others_.empty()) return;
  merge_down(others_, kMaxSummaryRooms - std::min(kMaxSummaryRooms, largest_.size()));
  groups.insert(groups.end(), others_.begin(), others_.end());
}

}  // namespace fedsched
