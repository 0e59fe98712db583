// Random is the seeded generator behind the scheduler's random choices, which makes a run repeatable from its
// `--seed`.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <string_view>
#include <utility>
#include <vector>

#include "common/base/text.hpp"

namespace fedsched {

/// The largest seed that users can give: JSON readers hold whole numbers exactly up to here.
inline constexpr std::int64_t kMaxSeed = std::int64_t{1} << 52;

/// Random implements SplitMix64, with its own distributions. The standard library's differ between
/// implementations, and a seed must mean the same run everywhere.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  /// Returns a number in [0, count). `count` must be under 2^32.
  std::size_t below(std::size_t count) { return ((next() >> 32) * count) >> 32; }
  /// Returns a number in [0, 1).
  double uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }
  double uniform(double low, double high) { return low + ((high - low) * uniform()); }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  template <class T>
  void shuffle(std::vector<T>& items) {
    for (std::size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[below(i)]);
  }

 private:
  std::uint64_t state_;
};

/// Derives a separate seed for each use of a run's seed, so that one use's draws never shift another's.
inline std::uint64_t derive_seed(std::uint64_t seed, std::uint64_t hash_of_use, std::uint64_t index = 0) {
  return Random(Random(Random(seed).next() ^ hash_of_use).next() ^ index).next();
}
inline std::uint64_t derive_seed(std::uint64_t seed, std::string_view use, std::uint64_t index = 0) {
  return derive_seed(seed, stable_hash(use), index);
}

}  // namespace fedsched
