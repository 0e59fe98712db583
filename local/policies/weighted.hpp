// This header declares the score of the placer `weighted`, which `ppo` also blends in and falls back to.
#pragma once

#include "common/model/resources.hpp"

namespace fedsched {

/// The parts of the `weighted` score, each from 0 to 1.
struct WeightedScore {
  /// Per resource: the share of what is idle that the task takes, so a snug fit scores high. For a resource
  /// that the task does not want, the share that is not idle, which keeps CPU tasks off idle GPUs.
  Amounts match;
  /// 1 when the node's busiest resource ends at 80%, falling to 0 at an empty and to 0.5 at a full node.
  double utilization = 0;
  /// The cosine between the demand and what is idle. At 1, the task strands nothing.
  double suitability = 0;

  [[nodiscard]] double total() const {
    return (0.25 * match.sum()) + (0.15 * utilization) + (0.10 * suitability);
  }
};

/// The demand must fit into `idle`.
WeightedScore weighted_score(const Resources& demand, const Resources& idle, const Resources& capacity);

}  // namespace fedsched
