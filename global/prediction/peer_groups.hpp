#pragma once

#include <unordered_map>
#include <vector>

#include "common/model/job.hpp"

namespace fedsched {

/// A PeerGroup is the latest runs of tasks that share some traits, such as a user and a shape.
struct PeerGroup {
  struct Ended {
    Time run_time;
    /// The logarithms of the estimate, and of the run time over the estimate.
    float log_estimate;
    float log_ratio;
  };
  struct Running {
    JobId job;
    Time start;
    float log_estimate;
  };

  /// Both lists have the oldest first.
  std::vector<Ended> ended;
  std::vector<Running> running;
};

/// PeerGroups finds groups by a hash of their traits. It bounds its memory by forgetting the groups that have
/// gone unchanged for longest.
class PeerGroups {
 public:
  /// Returns null if there is no such group.
  [[nodiscard]] const PeerGroup* find(std::uint64_t key) const {
    for (const Generation* const generation : {&young_, &old_}) {
      if (const auto found = generation->find(key); found != generation->end()) return &found->second;
    }
    return nullptr;
  }

  /// Adds the group if it is new. The reference is valid until the next call.
  PeerGroup& change(std::uint64_t key) {
    constexpr std::size_t kGenerationSize = 20'000;
    if (young_.size() >= kGenerationSize) {
      old_.swap(young_);
      young_.clear();
    }
    if (auto node = old_.extract(key)) return young_.insert(std::move(node)).position->second;
    return young_[key];
  }

 private:
  using Generation = std::unordered_map<std::uint64_t, PeerGroup>;
  Generation young_;
  Generation old_;
};

}  // namespace fedsched
