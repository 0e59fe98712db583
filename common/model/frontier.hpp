#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "common/model/resources.hpp"

namespace fedsched {

/// The rooms, out of many, that no other contains. A demand fits one of the many exactly when it fits one of
/// these, so a frontier stands in for a list of nodes.
struct Frontier {
  std::vector<Resources> rooms;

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

  /// Keeps at most `count` rooms, at least 2, evenly spread from the least CPU to the most. What remains may
  /// miss a fit, but never claims a false one.
  void thin_to(std::size_t count) {
    if (rooms.size() <= count) return;
    std::ranges::sort(rooms);
    for (std::size_t i = 0; i < count; ++i) rooms[i] = rooms[i * (rooms.size() - 1) / (count - 1)];
    rooms.resize(count);
  }

  /// Lowers every room to at most this.
  void limit_to(const Resources& most) {
    for (Resources& room : rooms) room = least_of(room, most);
  }

  friend bool operator==(const Frontier&, const Frontier&) = default;
};

}  // namespace fedsched
