#pragma once

#include <set>

#include "local/nodes/launch.hpp"

namespace fedsched {

/// LaunchEnds lists the running launches by their expected ends, for planning a Reservation. It maintains the
/// list only while `sorted` is called often, so a cluster without reservations pays almost nothing.
class LaunchEnds {
 public:
  using Sorted = std::set<std::pair<Time, LaunchId>>;

  /// `launches` must outlive this object.
  explicit LaunchEnds(const Launches& launches) : launches_(launches) {}

  void note_start(LaunchId id) {
    if (still_maintained()) sorted_.emplace(launches_[id].expected_end, id);
  }
  void note_end(LaunchId id) {
    if (still_maintained()) sorted_.erase({launches_[id].expected_end, id});
  }

  const Sorted& sorted() {
    if (changes_left_ == 0) {
      sorted_.clear();
      for (LaunchId id = 0; id < launches_.limit(); ++id) {
        if (launches_[id].count > 0) sorted_.emplace(launches_[id].expected_end, id);
      }
    }
    changes_left_ = sorted_.size() + 2;  // beyond that, sorting anew is no dearer
    return sorted_;
  }

 private:
  /// Counts a change, and returns whether the list is still worth updating.
  bool still_maintained() {
    if (changes_left_ > 0) --changes_left_;
    return changes_left_ > 0;
  }

  const Launches& launches_;
  Sorted sorted_;
  std::size_t changes_left_ = 0;
};

}  // namespace fedsched
