// The route `hierrl` is HierRL's high agent: a Q-network picks a cluster for the first held job that could
// start somewhere.
#include "global/policies/hierrl.hpp"

#include <algorithm>
#include <array>

#include "common/inference/inference.hpp"
#include "common/inference/model.hpp"

namespace fedsched {
namespace {

class HierrlRouter final : public Router {
 public:
  HierrlRouter(Network network, Chooser chooser)
      : network_(std::move(network)), chooser_(std::move(chooser)) {}

  void route(RoutingContext& context) override {
    const RoutedJob* const job = first_with_room(context);
    if (job == nullptr) return;
    observe(*job, context);
    const std::span<const float> values = inference_.run(network_, choice_.state);
    const std::size_t target =
        chooser_ ? chooser_(choice_, values) : best_allowed_action(values, choice_.allowed);
    ++assigned_[target];
    context.record_scores(*job, "Q-value", Scorecard::Wins::kHighest,
                          [&](std::size_t i) { return values[(*job->eligible)[i]]; });
    context.send(*job, static_cast<ClusterId>(target));
  }

  [[nodiscard]] Binding binding() const override { return Binding::kEarly; }

 private:
  void observe(const RoutedJob& job, const RoutingContext& context) {
    const std::span<const ClusterView> clusters = context.clusters();
    assigned_.resize(clusters.size());
    const double path = to_seconds(job.profile.critical_path);
    std::vector<std::array<double, kHighFeatures>> rows;
    std::array<double, kHighFeatures> mean{};
    for (const ClusterView& cluster : clusters) {
      const Amounts used = cluster.utilization();
      rows.push_back({1 - used[0], 1 - used[1], cluster.has_room_for(job) ? 1.0 : 0.0, used.largest(),
                      static_cast<double>(cluster.queued().size()), assigned_[rows.size()],
                      dominant_share(cluster.outstanding_work(context.now()), cluster.capacity()),
                      compress(path, 3600)});
      for (std::size_t i = kHighUtilization; i < kHighEstimate; ++i)
        mean[i] += rows.back()[i] / static_cast<double>(clusters.size());
    }
    std::array<double, kHighFeatures> unit{};
    unit.fill(1);
    unit[kHighQueue] = 1 + mean[kHighQueue];
    unit[kHighAssigned] = 1 + mean[kHighAssigned];
    unit[kHighBacklog] = 1e-6 + path + mean[kHighBacklog];
    choice_.state.clear();
    for (const auto& row : rows) {
      for (std::size_t i = 0; i < kHighFeatures; ++i)
        choice_.state.push_back(static_cast<float>((row[i] - mean[i]) / unit[i]));
    }
    choice_.allowed.assign(clusters.size(), false);
    for (const ClusterId id : *job.eligible) choice_.allowed[id] = true;
  }

  Network network_;
  Chooser chooser_;
  Inference inference_;
  Choice choice_;
  std::vector<double> assigned_;
};

}  // namespace

std::unique_ptr<Router> make_hierrl_router(const Network& network, Chooser chooser) {
  return std::make_unique<HierrlRouter>(network, std::move(chooser));
}

Registered<Router> hierrl_route() {
  return {kHierrl, "HierRL's high agent: a Q-network assigns the first held job that could start somewhere",
          [](const PartContext& context) {
            return make_hierrl_router(context.model->network(kHighFeatureSet, kHighFeatures, 1));
          },
          true};
}

}  // namespace fedsched
