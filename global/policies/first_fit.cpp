#include <algorithm>

#include "global/router.hpp"

namespace fedsched {
namespace {

class FirstFitRouter final : public Router {
 public:
  void route(Routing& routing) override {
    const RoutedJob* job = first_startable(routing, [](const ClusterView& /*cluster*/) { return true; });
    if (job == nullptr) return;
    routing.send(*job, *std::ranges::find_if(*job->eligible, [&](ClusterId id) {
      return routing.clusters()[id].has_room_for(job->profile);
    }));
  }
};

}  // namespace

Registered<Router> first_fit_route() {
  return {"first-fit", "The first cluster with room now; the job waits until one has",
          make_plain<FirstFitRouter>};
}

}  // namespace fedsched
