// The route `round-robin` sends jobs, as they arrive, to their eligible clusters in turn.
#include <algorithm>

#include "global/router.hpp"

namespace fedsched {
namespace {

class RoundRobinRouter final : public ArrivalRouter {
  ClusterId pick(const RoutedJob& job, const RoutingContext& /*context*/) override {
    const auto turn = std::ranges::lower_bound(*job.eligible, next_);
    const ClusterId cluster = turn != job.eligible->end() ? *turn : job.eligible->front();
    next_ = cluster + 1;
    return cluster;
  }

  ClusterId next_ = 0;
};

}  // namespace

Registered<Router> round_robin_route() {
  return {"round-robin", "At arrival, the next cluster in turn that can ever hold the job",
          make_plain<RoundRobinRouter>};
}

}  // namespace fedsched
