// This header declares the placer of DRS and its state, so that the trainer can use them.
#pragma once

#include <functional>

#include "common/inference/feature_set.hpp"
#include "common/inference/q_values.hpp"
#include "local/placer.hpp"

namespace fedsched {

inline constexpr const char* kDrsNetwork = "q";
/// Any change to the state that the placer observes, the monitor's figures included, needs a new id; see
/// FeatureSet.
inline constexpr FeatureSet kDrsFeatureSet = {kDrsNetwork, "drs-q-v1"};

/// A state holds the monitor's six figures for every node, then the instance's six demands as shares of the
/// largest node's.
constexpr std::size_t drs_state_size(std::size_t nodes) { return kUsageCount * (nodes + 1); }

/// A node's measured usage, plus what one instance asks for.
Usage usage_with_instance(const PlacementContext& context, NodeId node);

/// By node: how much one instance there would raise DRS's reward. It is 0 for a node that is no candidate.
std::vector<double> drs_gains(const PlacementContext& context);

/// Makes the placer, with its choice of a node left to `choose`: a trained network, or a trainer that
/// explores.
std::unique_ptr<Placer> make_drs_placer(
    std::function<std::size_t(const PlacementContext&, const Choice&)> choose);

}  // namespace fedsched
