#pragma once

#include <cstdint>
#include <queue>
#include <vector>

#include "common/time.hpp"

namespace fedsched {

/// Events by time; those at one time come out in the order they went in.
template <class Event>
class EventQueue {
 public:
  void push(Time time, const Event& event) { heap_.push({time, pushed_++, event}); }

  [[nodiscard]] bool empty() const { return heap_.empty(); }
  /// kNever when empty.
  [[nodiscard]] Time next_time() const { return heap_.empty() ? kNever : heap_.top().time; }

  Event pop() {
    Event event = heap_.top().event;
    heap_.pop();
    return event;
  }

 private:
  struct Entry {
    Time time;
    std::uint64_t sequence;
    Event event;

    /// The heap keeps its greatest entry on top.
    bool operator<(const Entry& other) const {
      return time != other.time ? time > other.time : sequence > other.sequence;
    }
  };

  std::priority_queue<Entry> heap_;
  std::uint64_t pushed_ = 0;
};

}  // namespace fedsched
