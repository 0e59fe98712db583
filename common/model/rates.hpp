// Rates and Usage describe network and disk bandwidth, which instances share, and a node's measured load.
// Neither decides whether an instance fits; only Resources do.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace fedsched {

inline constexpr std::size_t kRateCount = 4;
inline constexpr std::array<const char*, kRateCount> kRateNames = {"net_in", "net_out", "disk_read",
                                                                   "disk_write"};

/// Bytes a second, in the order of `kRateNames`. Bandwidth is shared and not reserved: when a node's
/// instances want more than the node has, they slow down. On a node, 0 means no limit.
using Rates = std::array<std::int64_t, kRateCount>;

inline constexpr std::size_t kUsageCount = 2 + kRateCount;
/// A node's actual usage, as shares of its capacity: CPU, memory, and then the rates.
using Usage = std::array<double, kUsageCount>;

}  // namespace fedsched
