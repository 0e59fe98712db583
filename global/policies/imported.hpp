#pragma once

#include "common/inference/decider.hpp"
#include "global/policies/cluster_rows.hpp"

namespace fedsched {

/// An action for each cluster, and then the delay.
constexpr ChoiceLayout route_layout(std::size_t clusters) {
  return {{"route", "imported-route-v1"}, kRouteColumns, clusters + 1, clusters + 1};
}

/// Makes the route whose decider sends the first held job to a cluster, or delays it until something happens.
std::unique_ptr<Router> make_imported_router(std::shared_ptr<Decider> decider);

}  // namespace fedsched
