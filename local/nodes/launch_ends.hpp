#pragma once

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "local/nodes/launch.hpp"

namespace fedsched {

/// LaunchEnds is a heap of the running launches by their expected ends, from which any launch can be erased.
class LaunchEnds {
 public:
  struct End {
    Time time = 0;
    LaunchId launch = 0;
    /// Whether the launch has outlasted its task's estimate, so that `time` is only a guess.
    bool overdue = false;
  };

  void insert(const End& end) {
    if (end.launch >= positions_.size()) positions_.resize(end.launch + 1);
    heap_.emplace_back();
    overdue_ += end.overdue ? 1 : 0;
    sift(heap_.size() - 1, end);
  }
  void erase(LaunchId launch) {
    overdue_ -= heap_[positions_[launch]].overdue ? 1 : 0;
    const End last = heap_.back();
    heap_.pop_back();
    if (last.launch != launch) sift(positions_[launch], last);
  }

  /// Its time is kNever if nothing runs.
  [[nodiscard]] End first() const { return heap_.empty() ? End{kNever} : heap_.front(); }

  /// Whether `test` holds for some launch that is overdue. They are tested in no particular order.
  template <class Test>
  [[nodiscard]] bool any_overdue(const Test& test) const {
    return overdue_ > 0 &&
           std::ranges::any_of(heap_, [&](const End& end) { return end.overdue && test(end.launch); });
  }

  /// Calls `visit` with the ends, from the earliest on, for as long as it returns true.
  template <class Visit>
  void visit_in_order(const Visit& visit) const {
    next_.clear();
    if (!heap_.empty()) next_.emplace_back(heap_.front().time, 0);
    while (!next_.empty()) {
      std::ranges::pop_heap(next_, std::greater<>());
      const std::size_t at = next_.back().second;
      next_.pop_back();
      if (!visit(heap_[at])) return;
      for (std::size_t child = first_child(at); child < end_of_children(at); ++child) {
        next_.emplace_back(heap_[child].time, child);
        std::ranges::push_heap(next_, std::greater<>());
      }
    }
  }

 private:
  static constexpr std::size_t kChildren = 4;

  static std::size_t first_child(std::size_t at) { return (kChildren * at) + 1; }
  [[nodiscard]] std::size_t end_of_children(std::size_t at) const {
    return std::min(first_child(at) + kChildren, heap_.size());
  }
  void put(std::size_t at, const End& end) {
    heap_[at] = end;
    positions_[end.launch] = static_cast<std::uint32_t>(at);
  }
  /// Puts `end` where it belongs, starting from the gap at `at`.
  void sift(std::size_t at, const End& end) {
    for (; at > 0 && end.time < heap_[(at - 1) / kChildren].time; at = (at - 1) / kChildren)
      put(at, heap_[(at - 1) / kChildren]);
    while (first_child(at) < heap_.size()) {
      std::size_t least = first_child(at);
      for (std::size_t child = least + 1; child < end_of_children(at); ++child)
        least = heap_[child].time < heap_[least].time ? child : least;
      if (end.time <= heap_[least].time) break;
      put(std::exchange(at, least), heap_[least]);
    }
    put(at, end);
  }

  std::vector<End> heap_;
  std::int64_t overdue_ = 0;
  /// By launch.
  std::vector<std::uint32_t> positions_;
  /// A buffer of `visit_in_order`: the times and positions of the entries whose parents it has visited.
  mutable std::vector<std::pair<Time, std::size_t>> next_;
};

}  // namespace fedsched
