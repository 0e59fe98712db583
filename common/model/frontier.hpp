#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "common/model/resources.hpp"

namespace fedsched {

/// A Frontier is the Pareto frontier of many nodes' rooms (free resources): it keeps each room that does not
/// fit inside another. A demand fits some node exactly when it fits one of these rooms, so a cluster can
/// report a frontier instead of its list of nodes.
struct Frontier {
  std::vector<Resources> rooms;

  /// Whether the demand fits at least one room.
  [[nodiscard]] bool holds(const Resources& demand) const {
    return std::ranges::any_of(rooms, [&](const Resources& room) { return demand.fits_in(room); });
  }

  /// The most of each resource that any room has.
  [[nodiscard]] Resources most() const {
    Resources result;
    for (const Resources& room : rooms) result = most_of(result, room);
    return result;
  }

  void add(const Resources& room) {
    if (holds(room)) return;
    std::erase_if(rooms, [&](const Resources& smaller) { return smaller.fits_in(room); });
    rooms.push_back(room);
  }

  friend bool operator==(const Frontier&, const Frontier&) = default;
};

}  // namespace fedsched
