// The real agents, stores and delivery layer on a virtual clock, through faults that a seed picks. Then
// everything heals, and all work must end.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace fedsched {

enum class PlantedBug : std::uint8_t {
  kNone,
  kNoDeduplication,
  /// A submission is acknowledged before its commit.
  kEarlyAcknowledgement,
  /// An agent that restarts starts its runs anew.
  kNoAdoption,
  kLeaseIgnored,
  /// A global agent that restarts accepts an old session again.
  kSessionsForgotten
};

struct SimulationResult {
  /// Empty if every promise was kept.
  std::string fault;
  /// Of all that ran, where and when.
  std::uint64_t digest = 0;
  /// How often each kind of fault and event came up.
  std::map<std::string, std::int64_t> seen;
};

SimulationResult simulate(std::uint64_t seed, PlantedBug bug = PlantedBug::kNone);

}  // namespace fedsched
