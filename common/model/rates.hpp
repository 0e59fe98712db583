#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace fedsched {

inline constexpr std::size_t kRateCount = 4;
inline constexpr std::array<const char*, kRateCount> kRateNames = {"net_in", "net_out", "disk_read",
                                                                   "disk_write"};

/// Bytes a second. They are shared and not reserved: when a node's instances want more than it has, they slow
/// down. On a node, 0 is no limit.
using Rates = std::array<std::int64_t, kRateCount>;

inline constexpr std::size_t kUsageCount = 2 + kRateCount;
/// What a node really serves, as shares of what it has: CPU, memory, then the rates.
using Usage = std::array<double, kUsageCount>;

}  // namespace fedsched
