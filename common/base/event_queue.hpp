#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "common/base/error.hpp"
#include "common/base/time.hpp"

namespace fedsched {

/// An EventQueue is a simulation's priority queue of events by time. Events of equal time come out in the
/// order they went in. No event may be pushed for a time before the last one popped, or before 0.
///
/// That makes a radix heap possible, which costs a few appends per event however many are waiting. An event's
/// bucket is the highest bit in which its time differs from the last time popped, so bucket 0 holds those
/// that are due, and a lower bucket holds only earlier events than a higher one.
template <class Event>
class EventQueue {
 public:
  void push(Time time, const Event& event) {
    require(time >= now_, "no event is in the past");
    file({time, event});
  }

  [[nodiscard]] bool empty() const { return occupied_ == 0; }
  /// kNever when empty.
  [[nodiscard]] Time next_time() const { return empty() ? kNever : buckets_[lowest()].earliest; }

  Event pop() {
    if (const std::size_t source = lowest(); source > 0) {
      now_ = buckets_[source].earliest;
      for (const Entry& entry : buckets_[source].entries) file(entry);
      clear(source);
    }
    Event event = buckets_[0].entries[popped_++].event;
    if (popped_ == buckets_[0].entries.size()) {
      clear(0);
      popped_ = 0;
    }
    return event;
  }

 private:
  struct Entry {
    Time time;
    Event event;
  };
  struct Bucket {
    std::vector<Entry> entries;
    Time earliest = kNever;
  };

  [[nodiscard]] std::size_t lowest() const { return static_cast<std::size_t>(std::countr_zero(occupied_)); }

  void file(const Entry& entry) {
    const std::size_t number = std::bit_width(static_cast<std::uint64_t>(entry.time ^ now_));
    buckets_[number].entries.push_back(entry);
    buckets_[number].earliest = std::min(buckets_[number].earliest, entry.time);
    occupied_ |= std::uint64_t{1} << number;
  }

  void clear(std::size_t number) {
    buckets_[number].entries.clear();
    buckets_[number].earliest = kNever;
    occupied_ &= ~(std::uint64_t{1} << number);
  }

  std::array<Bucket, 64> buckets_;
  /// A bit for each bucket that has events.
  std::uint64_t occupied_ = 0;
  /// How many events of bucket 0 have been popped.
  std::size_t popped_ = 0;
  Time now_ = 0;
};

}  // namespace fedsched
