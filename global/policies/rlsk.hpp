// This header declares the router of RLSK (IC2E 2020), its state and its actions, so that the trainer can use
// them.
#pragma once

#include <functional>
#include <vector>

#include "common/inference/feature_set.hpp"
#include "common/inference/network.hpp"
#include "common/inference/q_values.hpp"
#include "global/router.hpp"

namespace fedsched {

/// One decision of the router on the first held job.
struct RlskQuestion {
  Time now = 0;
  /// Each cluster's utilisation per resource, then the job's demands and its estimate.
  std::vector<float> state;
  /// One action per cluster, then the delay.
  std::vector<bool> allowed;
};

inline constexpr const char* kRlskNetwork = "q";
/// Any change to the state that the router observes, or to the order of its actions, needs a new id; see
/// FeatureSet.
inline constexpr FeatureSet kRlskFeatureSet = {kRlskNetwork, "rlsk-q-v1"};
/// How long a delayed job, and the queue behind it, waits before it is considered again.
inline constexpr Time kRlskDelay = 10 * kSecond;

constexpr std::size_t rlsk_state_size(std::size_t clusters) { return (kResourceCount * (clusters + 1)) + 1; }
constexpr std::size_t rlsk_action_count(std::size_t clusters) { return clusters + 1; }

/// Makes the router for a trainer, whose `choose` returns the action for each decision.
std::unique_ptr<Router> make_rlsk_router(std::function<std::size_t(const RlskQuestion&)> choose);

}  // namespace fedsched
