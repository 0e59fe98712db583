// The order of `learned` describes each ready task to its network with these features.
#pragma once

#include <array>

#include "common/inference/scorer.hpp"
#include "common/scheduling/order.hpp"

namespace fedsched {

/// Any change to what `learned_order_features` returns, or to the meaning of the facts that it reads, needs a
/// new id; see FeatureSet.
inline constexpr LearnedFeatures kOrderFeatures = {{"order", "learned-order-v2"},

                                                   15,
                                                   {"order", "learned-order-v1"},
                                                   13};

/// Describes a task, mostly by its times as ratios to the horizon, which must be above 0.
std::array<float, kOrderFeatures.width> learned_order_features(const OrderFacts& facts);

}  // namespace fedsched
