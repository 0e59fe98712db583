// This file lists the feature sets that this release can compute, so that a model which needs another is
// refused as soon as it is loaded, before any part is made from it.
#pragma once

#include <span>

#include "common/inference/model.hpp"

namespace fedsched {

std::span<const FeatureSet> known_feature_sets();

/// Throws InputError if the model records a feature set that is not a known one for its network.
void check_feature_sets(const Model& model);

}  // namespace fedsched
