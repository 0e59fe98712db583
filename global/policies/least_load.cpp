// The route `least-load` sends each job, as it arrives, to the eligible cluster with the lowest load.
#include <algorithm>

#include "global/router.hpp"

namespace fedsched {
namespace {

class LeastLoadRouter final : public ArrivalRouter {
  ClusterId pick(const RoutedJob& job, const RoutingContext& context) override {
    const std::span<const ClusterView> clusters = context.clusters();
    return *std::ranges::min_element(*job.eligible, {}, [&](ClusterId id) { return clusters[id].load(); });
  }
};

}  // namespace

Registered<Router> least_load_route() {
  return {"least-load", "At arrival, the lowest dominant share of running plus ready demand",
          make_plain<LeastLoadRouter>};
}

}  // namespace fedsched
