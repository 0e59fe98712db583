// This header declares HierRL's high agent, the router, and its features, so that the trainer can use them.
#pragma once

#include "common/scheduling/orders/hierrl.hpp"
#include "global/router.hpp"

namespace fedsched {

/// Any change to HighFeature, or to how the router computes one, needs a new id; see FeatureSet.
inline constexpr FeatureSet kHighFeatureSet = {"high", "hierrl-high-v1"};

/// The positions in the high agent's row for one cluster. From kHighUtilization to kHighBacklog, the mean
/// over the clusters is subtracted.
enum HighFeature : std::uint8_t {
  kHighIdleCpu,
  kHighIdleMemory,
  kHighHasRoom,
  kHighUtilization,
  kHighQueue,
  kHighAssigned,
  kHighBacklog,
  kHighEstimate,
  kHighFeatures
};

/// Makes the high agent. Without a chooser, the agent takes the cluster with the highest Q-value.
std::unique_ptr<Router> make_hierrl_router(const Network& network, Chooser chooser = {});

}  // namespace fedsched
