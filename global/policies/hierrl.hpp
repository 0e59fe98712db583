#pragma once

#include "common/scheduling/orders/hierrl.hpp"
#include "global/router.hpp"

namespace fedsched {

/// Any change to HighFeature, or to how the router computes one, needs a new id; see FeatureSet.
inline constexpr FeatureSet kHighFeatureSet = {"high", "hierrl-high-v1"};

/// What the high agent sees of a target. All but the first three and the last are less the mean over the
/// targets.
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

/// The high agent. Without a chooser it takes the highest value.
std::unique_ptr<Router> make_hierrl_router(const Network& network, Chooser chooser = {});

}  // namespace fedsched
