#pragma once

#include <cstdint>
#include <vector>

namespace fedsched {

/// A Slab is a pool of objects that are addressed by small, reusable numbers. A released object is handed out
/// again as it was left, so its buffers are reused and a steady state allocates nothing. `acquire`
/// invalidates references.
template <class T>
class Slab {
 public:
  std::uint32_t acquire() {
    if (free_.empty()) {
      items_.emplace_back();
      return static_cast<std::uint32_t>(items_.size() - 1);
    }
    const std::uint32_t number = free_.back();
    free_.pop_back();
    return number;
  }

  void release(std::uint32_t number) { free_.push_back(number); }

  T& operator[](std::uint32_t number) { return items_[number]; }
  const T& operator[](std::uint32_t number) const { return items_[number]; }
  /// Every number handed out so far is below this limit.
  [[nodiscard]] std::uint32_t limit() const { return static_cast<std::uint32_t>(items_.size()); }
  /// How many objects are in use.
  [[nodiscard]] std::size_t size() const { return items_.size() - free_.size(); }

 private:
  std::vector<T> items_;
  std::vector<std::uint32_t> free_;
};

}  // namespace fedsched
