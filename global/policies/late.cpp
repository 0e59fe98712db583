// The route `late` holds each job until a cluster is open to it (late binding), and sends it
// to the least loaded such cluster.
#include "global/router.hpp"

namespace fedsched {
namespace {

class LateRouter final : public Router {
 public:
  void route(RoutingContext& context) override {
    const RoutedJob* job = context.turn().startable();
    if (job == nullptr) return;
    if (const std::optional<ClusterId> target = open_cluster_for(*job, context.clusters()))
      context.send(*job, *target);
  }
};

}  // namespace

Registered<Router> late_route() {
  return {"late",
          "Holds each job until a cluster can start it ahead of no waiting work, then takes the least loaded",
          make_plain<LateRouter>};
}

}  // namespace fedsched
