// This header declares the features and the blended score of `ppo`, which the placer, the trainer and the
// policy service share.
#pragma once

#include <array>
#include <cmath>

#include "common/inference/feature_set.hpp"
#include "local/placer.hpp"

namespace fedsched {

inline constexpr const char* kPpoNetwork = "actor";
/// Any change to what `ppo_features` returns needs a new id; see FeatureSet. Agents also send these features
/// to the policy service, in requests that carry no id.
inline constexpr FeatureSet kPpoFeatureSet = {kPpoNetwork, "ppo-actor-v1"};
/// The learned score's weight in the blend; `weighted` has the rest.
inline constexpr double kPpoLearnedShare = 0.7;

/// The task's demand, then the node's used share, then its idle share; each for CPU, memory and GPU, as
/// shares of the node.
using PpoFeatures = std::array<float, 3 * kResourceCount>;

PpoFeatures ppo_features(const PlacementContext& context, NodeId node);

/// The learned score, from 0 to 1. An untrained actor outputs about 0 for every node, so the blend starts out
/// choosing as `weighted` does.
inline double ppo_learned_score(double output) { return 1 / (1 + std::exp(-output)); }

/// A node's final score. Without a learned score it is `weighted` alone, which then has the full range.
PlacementNote ppo_score(const PlacementContext& context, NodeId node, ScoreSource source,
                        std::optional<double> learned);

/// Makes a placer with the same blend, whose learned score comes from the policy service.
std::unique_ptr<Placer> make_served_ppo_placer(const PartContext& context);

}  // namespace fedsched
