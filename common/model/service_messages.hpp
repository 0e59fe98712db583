// These are the messages between a local agent and the policy service (`fedsched serve-policy`), which scores
// nodes for the `ppo` placer and may learn from the outcomes.
#pragma once

#include <cstdint>
#include <vector>

#include "common/base/time.hpp"

namespace fedsched {

/// A PlacementOutcome is a training sample: a placement that was made, by whichever score, and its reward.
struct PlacementOutcome {
  /// A row of features for each of some nodes that had room, and those nodes' `weighted` scores.
  std::vector<float> features;
  std::vector<float> weighted;
  std::uint32_t chosen = 0;
  float reward = 0;
};

/// A ScoreQuery asks the service to score a placer's candidate nodes.
struct ScoreQuery {
  /// A row of features for each candidate node.
  std::vector<float> features;
  /// How long the answer may take.
  Time timeout = 0;
  /// The placements made since the last query.
  std::vector<PlacementOutcome> outcomes = {};
};

struct ScoreRequest {
  std::uint64_t id = 0;
  ScoreQuery query;
};

struct ScoreAnswer {
  std::uint64_t id = 0;
  /// A score from 0 to 1 for each row of the query.
  std::vector<float> scores;
};

}  // namespace fedsched
