// These tests run the fault simulation over many seeds, and check that it is deterministic and catches bugs.
#include "tests/live/simulation.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "tests/support/builders.hpp"

namespace fedsched {
namespace {

/// FEDSCHED_SEEDS is a count, or FIRST:END.
std::pair<std::uint64_t, std::uint64_t> seed_range() {
  const char* const asked = std::getenv("FEDSCHED_SEEDS");
  const std::vector<std::string> ends = split(asked != nullptr ? asked : "500", ":");
  return {ends.size() > 1 ? std::stoull(ends.front()) : 0, std::stoull(ends.back())};
}

TEST(FaultSimulation, KeepsEveryPromiseAndEndsAllWork) {
  const auto [first, end] = seed_range();
  std::map<std::string, std::int64_t> seen;
  int failures = 0;
  for (std::uint64_t seed = first; seed < end && failures < 10; ++seed) {
    const SimulationResult result = simulate(seed);
    EXPECT_EQ(result.fault, "") << "seed " << seed;
    failures += result.fault.empty() ? 0 : 1;
    for (const auto& [what, count] : result.seen) seen[what] += count;
  }
  if (end - first < 100) return;
  for (const char* what : {"partition", "global crash", "local crash", "cluster_lost", "cluster_evicted",
                           "cluster_draining", "job_requeued", "job_ended", "job_preempted",
                           "run of a split job", "run of a named gang", "rules_loaded", "cluster_removed",
                           "restart with other rules", "restart with another lease", "restore"})
    EXPECT_GT(seen[what], 10) << what;
  EXPECT_GT(seen["restart with other nodes"], 5);
  for (const std::string kind : {"partition", "global crash", "local crash"})
    EXPECT_GT(seen[kind + " during a preemption"], 5) << kind;
  for (const auto& [what, count] : seen) fmt::print("{}: {}\n", what, count);
}

// Each of these seeds has met a fault that the first 500 miss. A change to the simulation may take that away.
TEST(FaultSimulation, KeepsThemInRareCasesToo) {
  for (const std::uint64_t seed : {1620U, 1946U, 7719U, 9098U, 64'823U, 236'720U})
    EXPECT_EQ(simulate(seed).fault, "") << "seed " << seed;
}

TEST(FaultSimulation, IsAFunctionOfItsSeed) {
  std::set<std::uint64_t> digests;
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const std::uint64_t digest = simulate(seed).digest;
    EXPECT_EQ(simulate(seed).digest, digest) << "seed " << seed;
    digests.insert(digest);
  }
  EXPECT_GT(digests.size(), 15);
}

TEST(FaultSimulation, CatchesEachPlantedBug) {
  const std::vector<std::pair<PlantedBug, const char*>> bugs = {
      {PlantedBug::kNoDeduplication, "twice"},
      {PlantedBug::kEarlyAcknowledgement, "an acknowledged job is lost"},
      {PlantedBug::kNoAdoption, "an instance runs twice"},
      {PlantedBug::kLeaseIgnored, "in two places at once"},
      {PlantedBug::kSessionsForgotten, "twice|no longer has it"}};
  for (const auto& [bug, symptom] : bugs) {
    bool caught = false;
    for (std::uint64_t seed = 0; seed < 500 && !caught; ++seed)
      caught = testing::Value(simulate(seed, bug).fault, testing::ContainsRegex(symptom));
    EXPECT_TRUE(caught) << symptom;
  }
}

}  // namespace
}  // namespace fedsched
