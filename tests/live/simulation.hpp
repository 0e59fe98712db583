// The fault simulation runs the real agents, stores and channels on a virtual clock, through crashes,
// partitions, lost frames, changes of configuration and restores that a seed picks. Then everything heals,
// and all work must end with every promise kept.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace fedsched {

/// A bug that is put in on purpose, to show that the simulation would catch it.
enum class PlantedBug : std::uint8_t {
  kNone,
  /// A channel delivers a repeated message again.
  kNoDeduplication,
  /// A submission is acknowledged before its commit.
  kEarlyAcknowledgement,
  /// A local agent that restarts starts its runs again, where it should find them running.
  kNoAdoption,
  /// Movable jobs keep running after their cluster's lease has lapsed.
  kLeaseIgnored,
  /// A global agent that restarts accepts an old session again.
  kSessionsForgotten
};

struct SimulationResult {
  /// Empty if every promise was kept.
  std::string fault;
  /// A hash of where and when everything ran.
  std::uint64_t digest = 0;
  /// How often each kind of fault and event came up.
  std::map<std::string, std::int64_t> seen;
};

SimulationResult simulate(std::uint64_t seed, PlantedBug bug = PlantedBug::kNone);

}  // namespace fedsched
