#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

namespace fedsched {

/// A Time is a point in time or a duration, in microseconds. It is an integer so that replays are exact.
using Time = std::int64_t;

inline constexpr Time kSecond = 1'000'000;
/// kNever is later than every event. It also stands for "not set" and "no limit".
inline constexpr Time kNever = std::numeric_limits<Time>::max();

/// Adds a delay, which may be kNever, to a time.
inline Time time_after(Time time, Time delay) {
  return delay >= kNever - std::max<Time>(time, 0) ? kNever : time + delay;
}

inline double to_seconds(Time time) { return static_cast<double>(time) / static_cast<double>(kSecond); }
inline Time from_seconds(double seconds) { return std::llround(seconds * static_cast<double>(kSecond)); }

}  // namespace fedsched
