// The route `first-fit` holds each job until a cluster has room for it, and sends it to the first such
// cluster.
#include <algorithm>

#include "global/router.hpp"

namespace fedsched {
namespace {

class FirstFitRouter final : public Router {
 public:
  void route(RoutingContext& context) override {
    const RoutedJob* job = first_with_room(context);
    if (job == nullptr) return;
    context.send(*job, *std::ranges::find_if(*job->eligible, [&](ClusterId id) {
      return context.clusters()[id].has_room_for(*job);
    }));
  }
};

}  // namespace

Registered<Router> first_fit_route() {
  return {"first-fit", "The first cluster with room now; the job waits until one has",
          make_plain<FirstFitRouter>};
}

}  // namespace fedsched
