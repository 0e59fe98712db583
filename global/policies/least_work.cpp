// The route `least-work` sends jobs as they arrive, largest first, each to the cluster that would finish its
// outstanding work and the job soonest.
#include <algorithm>

#include "global/router.hpp"

namespace fedsched {
namespace {

class LeastWorkRouter final : public Router {
 public:
  void route(RoutingContext& context) override {
    if (context.held().empty()) return;
    const std::span<const ClusterView> clusters = context.clusters();
    const Resources capacity = capacity_of(clusters);

    std::vector<const RoutedJob*> jobs = context.turn().by_arrival();
    std::ranges::stable_sort(jobs, std::greater<>(), [&](const RoutedJob* job) {
      return dominant_share(job->profile.work, capacity);
    });
    for (const RoutedJob* job : jobs) {
      const auto time_to_drain = [&](ClusterId id) {
        return dominant_share(clusters[id].outstanding_work(context.now()) + job->profile.work,
                              clusters[id].capacity());
      };
      context.record_scores(*job, "seconds of outstanding work", Scorecard::Wins::kLowest,
                            [&](std::size_t i) { return time_to_drain((*job->eligible)[i]); });
      context.send(*job, *std::ranges::min_element(*job->eligible, {}, time_to_drain));
    }
  }

  [[nodiscard]] Binding binding() const override { return Binding::kBlind; }
};

}  // namespace

Registered<Router> least_work_route() {
  return {"least-work", "At arrival, largest job first, the least estimated outstanding work per capacity",
          make_plain<LeastWorkRouter>};
}

}  // namespace fedsched
