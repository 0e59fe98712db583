#pragma once

#include <set>

#include "local/nodes/launch.hpp"

namespace fedsched {

/// The running launches by their expected ends. The order is kept up only while someone asks for it often.
class LaunchEnds {
 public:
  using Sorted = std::set<std::pair<Time, LaunchId>>;

  /// `launches` must outlive it.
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
  bool still_maintained() {
    if (changes_left_ > 0) --changes_left_;
    return changes_left_ > 0;
  }

  const Launches& launches_;
  Sorted sorted_;
  std::size_t changes_left_ = 0;
};

}  // namespace fedsched
