#include "policy/feature_sets.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "common/scheduling/orders/hierrl.hpp"
#include "common/scheduling/orders/imported.hpp"
#include "common/scheduling/orders/learned.hpp"
#include "global/controllers/imported.hpp"
#include "global/controllers/q_learning.hpp"
#include "global/policies/hierrl.hpp"
#include "global/policies/imported.hpp"
#include "global/policies/learned_features.hpp"
#include "global/policies/rlsk.hpp"
#include "local/policies/drs.hpp"
#include "local/policies/imported.hpp"
#include "local/policies/learned.hpp"
#include "local/policies/ppo.hpp"

namespace fedsched {

std::span<const FeatureSet> known_feature_sets() {
  static constexpr std::array kKnown = {
      kRouteFeatures.current, kSteadyRouteFeatureSet,  kRouteFeatures.first,     kOrderFeatures.current,
      kOrderFeatures.first,   kPlaceFeatureSet,        kHighFeatureSet,          kLowFeatureSet,
      kRlskFeatureSet,        kPpoFeatureSet,          kDrsFeatureSet,           kControlFeatureSet,
      kRlskPaperFeatureSet,   kControlPaperFeatureSet, route_layout(1).features, kOrderLayout.features,
      kPlaceLayout.features,  kControlLayout.features};
  return kKnown;
}

void check_feature_sets(const Model& model) {
  for (const auto& recorded : model.feature_sets) {
    const auto is_recorded = [&](const FeatureSet& known) {
      return recorded.first == known.network && recorded.second == known.id;
    };
    if (std::ranges::any_of(known_feature_sets(), is_recorded)) continue;
    throw InputError(
        fmt::format("{}: the network {} was trained on the feature set {}, which this fedsched does not "
                    "know; upgrade fedsched, or train a new model",
                    model.source, quote(recorded.first), quote(recorded.second)));
  }
}

}  // namespace fedsched
