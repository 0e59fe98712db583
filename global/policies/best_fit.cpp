// The route `best-fit` holds each job until a cluster can start it, like `late`. A gang then goes to the
// cluster with the least free capacity, which keeps room together for larger gangs. Any other job goes to the
// least loaded.
#include "global/router.hpp"

namespace fedsched {
namespace {

class BestFitRouter final : public Router {
 public:
  void route(RoutingContext& context) override {
    const RoutedJob* const job = context.turn().startable();
    if (job == nullptr) return;
    const Resources capacity = capacity_of(context.clusters());
    const std::optional<ClusterId> target =
        cheapest_cluster(*job, [&](ClusterId id) -> std::optional<double> {
          const ClusterView& cluster = context.clusters()[id];
          if (!cluster.is_open_to(*job)) return std::nullopt;
          return job->first_task().gang ? dominant_share(cluster.unreserved(), capacity) : cluster.load();
        });
    if (target) context.send(*job, *target);
  }
};

}  // namespace

Registered<Router> best_fit_route() {
  return {"best-fit", "Like late, but sends a gang to the cluster that it fits most tightly",
          make_plain<BestFitRouter>};
}

}  // namespace fedsched
