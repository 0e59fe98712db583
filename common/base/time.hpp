#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

namespace fedsched {

/// A moment or a span, in microseconds.
using Time = std::int64_t;

inline constexpr Time kSecond = 1'000'000;
/// Later than every event.
inline constexpr Time kNever = std::numeric_limits<Time>::max();

inline double to_seconds(Time time) { return static_cast<double>(time) / static_cast<double>(kSecond); }
inline Time from_seconds(double seconds) { return std::llround(seconds * static_cast<double>(kSecond)); }

}  // namespace fedsched
