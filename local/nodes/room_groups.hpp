#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "common/model/messages.hpp"

namespace fedsched {

/// RoomGroups gather the rooms of a cluster's nodes, one node at a time, into a list of bounded size. The
/// list may show less room than there is, but never more.
class RoomGroups {
 public:
  void begin(RoomDetail detail) {
    keeps_all_ = detail == RoomDetail::kAll;
    largest_.clear();
    others_.clear();
  }
  void add(const RoomGroup& node) {
    const auto larger =
        std::ranges::find_if(largest_, [&](const RoomGroup& group) { return covers(group, node); });
    if (larger == largest_.end()) {
      add_largest(node);
    } else if (covers(node, *larger)) {
      ++larger->nodes;
    } else if (keeps_all_) {
      others_.push_back(node);
    }
  }
  /// Appends the groups.
  void finish(std::vector<RoomGroup>& groups);

 private:
  static bool covers(const RoomGroup& a, const RoomGroup& b) {
    return b.room.fits_in(a.room) && a.kind == b.kind && a.reservation == b.reservation &&
           b.spare.fits_in(a.spare) && b.slots <= a.slots &&
           (b.partial_gpus[0] == 0 ||
            std::ranges::equal(b.partial_gpus, a.partial_gpus, std::less_equal<>()));
  }
  void add_largest(const RoomGroup& node);

  bool keeps_all_ = false;
  /// The rooms that no other covers, which are the last to be blurred, and all others.
  std::vector<RoomGroup> largest_;
  std::vector<RoomGroup> others_;
};

}  // namespace fedsched
