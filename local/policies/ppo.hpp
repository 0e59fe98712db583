#pragma once

#include <array>
#include <cmath>

#include "local/placing.hpp"

namespace fedsched {

inline constexpr const char* kPpoNetwork = "actor";
/// The learned score's part in the blend; `weighted` has the rest.
inline constexpr double kPpoLearnedShare = 0.7;

/// The task's demand, then the node's used share, then its idle share; each for CPU, memory and GPU, as
/// shares of the node.
using PpoFeatures = std::array<float, 3 * kResourceCount>;

PpoFeatures ppo_features(const Placing& placing, NodeId node);

/// The final score, from the actor's output and the `weighted` score. An untrained actor outputs about 0 for
/// every node, so the blend starts out choosing as `weighted` does.
inline double ppo_blend(double output, double weighted) {
  return (kPpoLearnedShare / (1 + std::exp(-output))) + ((1 - kPpoLearnedShare) * weighted);
}

}  // namespace fedsched
