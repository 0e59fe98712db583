// The placer of `learned` describes each candidate node to its network with these features.
#pragma once

#include <array>

#include "common/inference/scorer.hpp"
#include "local/placer.hpp"

namespace fedsched {

/// Any change to what `learned_place_features` returns needs a new id; see FeatureSet.
inline constexpr FeatureSet kPlaceFeatureSet = {"place", "learned-place-v1"};
inline constexpr std::size_t kPlaceFeatures = 7;

/// Describes a node by what one instance of the context's task would leave of it.
std::array<float, kPlaceFeatures> learned_place_features(const PlacementContext& context, NodeId node);

}  // namespace fedsched
