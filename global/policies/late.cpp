#include "global/router.hpp"

namespace fedsched {
namespace {

class LateRouter final : public Router {
 public:
  void route(Routing& routing) override {
    const auto open = [](const ClusterView& cluster) { return cluster.load() < 1; };
    const RoutedJob* job = first_startable(routing, open);
    if (job == nullptr) return;
    const std::optional<ClusterId> target =
        cheapest_cluster(*job, [&](ClusterId id) -> std::optional<double> {
          const ClusterView& cluster = routing.clusters()[id];
          if (!open(cluster) || !cluster.has_room_for(job->profile)) return std::nullopt;
          return cluster.load();
        });
    if (target) routing.send(*job, *target);
  }
};

}  // namespace

Registered<Router> late_route() {
  return {"late", "Holds each job until a cluster below full load can start it, then takes the least loaded",
          make_plain<LateRouter>};
}

}  // namespace fedsched
