// HierRL (IJCNN 2022) has a high agent that routes and a low agent that orders. This header declares the low
// agent and what the two share.
#pragma once

#include <functional>

#include "common/inference/feature_set.hpp"
#include "common/inference/network.hpp"
#include "common/inference/q_values.hpp"
#include "common/scheduling/order.hpp"

namespace fedsched {

/// The name of the two parts and of their model's method. The model has a network for each part: "high" and
/// "low".
inline constexpr const char* kHierrl = "hierrl";

/// Any change to the rows that the low agent makes of its candidates needs a new id; see FeatureSet.
inline constexpr FeatureSet kLowFeatureSet = {"low", "hierrl-low-v1"};
/// A row holds a candidate's demands, its estimate, how long it has waited, and the cluster's idle shares.
inline constexpr std::size_t kLowFeatures = (2 * kResourceCount) + 2;
inline constexpr std::size_t kLowEstimate = kResourceCount;

/// A Chooser lets a trainer explore. It gets the candidates' Q-values, and returns the position of the
/// candidate to take.
using Chooser = std::function<std::size_t(const Choice&, std::span<const float> values)>;

/// Makes the low agent. Without a chooser, the agent takes the candidate with the highest Q-value.
std::unique_ptr<Order> make_hierrl_order(const Network& network, Chooser chooser = {});

}  // namespace fedsched
