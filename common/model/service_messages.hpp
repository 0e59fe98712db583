// What a local agent and the policy service say to each other.
#pragma once

#include <cstdint>
#include <vector>

#include "common/base/time.hpp"

namespace fedsched {

/// A placement that has been made, by whichever score, and what came of it.
struct PlacementOutcome {
  /// A row for each of some nodes that had room, and their `weighted` scores.
  std::vector<float> features;
  std::vector<float> weighted;
  std::uint32_t chosen = 0;
  float reward = 0;
};

/// A placer's question.
struct ScoreQuery {
  /// A row for each candidate.
  std::vector<float> features;
  /// How long the answer may take.
  Time patience = 0;
  /// Those since the last question.
  std::vector<PlacementOutcome> outcomes = {};
};

struct ScoreRequest {
  std::uint64_t id = 0;
  ScoreQuery query;
};

struct ScoreAnswer {
  std::uint64_t id = 0;
  /// From 0 to 1, for each row.
  std::vector<float> scores;
};

}  // namespace fedsched
