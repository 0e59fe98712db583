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

  /// Keeps at most `count` rooms, evenly spread from the least CPU to the most; `count` is at least 2. The
  /// thinned frontier may miss a fit, but never claims a false one.
  void thin_to(std::size_t count) {
    if (rooms.size() <= count) return;
    std::ranges::sort(rooms);
    for (std::size_t i = 0; i < count; ++i) rooms[i] = rooms[i * (rooms.size() - 1) / (count - 1)];
    rooms.resize(count);
  }

  /// Caps each resource of every room at `most`.
  void limit_to(const Resources& most) {
    for (Resources& room : rooms) room = least_of(room, most);
  }

  friend bool operator==(const Frontier&, const Frontier&) = default;
};

}  // namespace fedsched
