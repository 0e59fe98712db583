#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "common/model/gang.hpp"
#include "common/model/messages.hpp"

namespace fedsched {

using PoolId = std::uint32_t;

/// Pools number the sets of nodes for which tasks compete. Two tasks are in one *pool* if the same kinds of
/// node could hold an instance of each, and both or neither want a GPU. Each pool has its own line and its
/// own reservation.
class Pools {
 public:
  /// Returns the unit's pool. `suits(kind)` says whether a kind of node could hold any of its instances, for
  /// each of the kinds from 0 to `kinds`.
  template <class Suits>
  PoolId of(const Unit& unit, std::size_t kinds, const Suits& suits) {
    const auto wants_gpu = [](const Unit::Part& part) { return part.task->demand.gpu > 0; };
    signature_.clear();
    for (std::size_t kind = 0; kind < kinds; ++kind) signature_ += suits(kind) ? 'y' : 'n';
    signature_ += std::ranges::any_of(unit.parts, wants_gpu) ? 'y' : 'n';
    const auto [entry, added] = ids_.try_emplace(signature_, static_cast<PoolId>(signatures_.size()));
    if (added) signatures_.push_back(signature_);
    return entry->second;
  }

  [[nodiscard]] bool includes(PoolId pool, std::size_t kind) const { return signatures_[pool][kind] == 'y'; }

 private:
  std::unordered_map<std::string, PoolId> ids_;
  std::vector<std::string> signatures_;
  std::string signature_;
};

/// Whether an empty node of this kind could hold an instance of the task.
inline bool suits(const NodeKind& kind, const Task& task) {
  return task.demand.fits_in(kind.capacity) && matches(task.selector, kind.labels);
}
inline bool suits(const NodeKind& kind, const Unit& unit) {
  return std::ranges::any_of(unit.parts, [&](const Unit::Part& part) { return suits(kind, *part.task); });
}

}  // namespace fedsched
