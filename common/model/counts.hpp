#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace fedsched {

/// A Count names a counter that some policies add to `summary.json`, such as RLSK's delays.
enum class Count : std::uint8_t {
  kDelays,
  kServiceAnswers,
  kServiceUnreachable,
  kServiceErrors,
  kServiceSkipped,
  kRebalanced,
  kMigrated,
  kNodesWoken,
  kNodesParked
};
/// The counters' keys in the output, in the order of the enum.
inline constexpr std::array<const char*, 9> kCountNames = {
    "delays",          "service_answers", "service_unreachable", "service_errors", "service_skipped",
    "jobs_rebalanced", "jobs_migrated",   "nodes_woken",         "nodes_parked"};

/// Counts holds the value of every counter.
struct Counts {
  std::array<std::int64_t, kCountNames.size()> of{};

  std::int64_t& operator[](Count count) { return of[static_cast<std::size_t>(count)]; }
  std::int64_t operator[](Count count) const { return of[static_cast<std::size_t>(count)]; }
  Counts& operator+=(const Counts& other) {
    for (std::size_t i = 0; i < of.size(); ++i) of[i] += other.of[i];
    return *this;
  }
};

}  // namespace fedsched
