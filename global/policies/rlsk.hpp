// This header declares the router of RLSK (IC2E 2020), its state and its actions, so that the trainer can use
// them.
#pragma once

#include <functional>
#include <vector>

#include "common/inference/feature_set.hpp"
#include "common/inference/q_values.hpp"
#include "common/inference/settings.hpp"
#include "global/policies/cluster_rows.hpp"

namespace fedsched {

/// One decision of the router on the first held job.
struct RlskQuestion {
  Time now = 0;
  /// The rows of `describe_clusters` or, with the paper's settings, one row: each cluster's utilisation per
  /// resource, then the job's demands and its estimate.
  std::vector<float> state;
  /// One action per cluster, then the delay.
  std::vector<bool> allowed;
};

inline constexpr const char* kRlskNetwork = "q";
/// Any change to the state that the router observes, or to its actions or their mask, needs a new id; see
/// FeatureSet.
inline constexpr FeatureSet kRlskFeatureSet = {kRlskNetwork, "rlsk-q-v2"};
inline constexpr FeatureSet kRlskPaperFeatureSet = {kRlskNetwork, "rlsk-q-v1"};
/// How long a job that the network delays, and the queue behind it, waits before it is considered again.
inline constexpr Time kRlskDelay = 10 * kSecond;

// The sizes of the paper's network.
constexpr std::size_t rlsk_state_size(std::size_t clusters) { return (kResourceCount * (clusters + 1)) + 1; }
constexpr std::size_t rlsk_action_count(std::size_t clusters) { return clusters + 1; }

/// The revised mask. It rules out the clusters that have a load of 1 or more. Once jobs have stopped
/// arriving, it also rules out those where the job would end well after all other work and well after it
/// would elsewhere. Returns false if none is left, which forces a delay. It allows
/// a delay by choice only while the rest are nearly full.
bool mask_clusters(const RoutedJob& job, const RoutingContext& context, std::vector<bool>& allowed);

/// Ranks the held jobs for `urgent_job`, as the router's view 1.
double longest_first(const RoutedJob& job);
/// Once jobs have stopped arriving, the one that would hold up the end unless it went first; else null.
const RoutedJob* urgent_job(const RoutingContext& context);

/// Makes the router for a trainer, whose `choose` returns the action for each decision.
std::unique_ptr<Router> make_rlsk_router(Settings settings,
                                         std::function<std::size_t(const RlskQuestion&)> choose);

}  // namespace fedsched
