// The route `rlsk` asks a deep Q-network whether to send the first held job to a cluster or to delay it.
#include "global/policies/rlsk.hpp"

#include <fmt/format.h>

#include <cmath>

#include "common/inference/inference.hpp"
#include "common/inference/model.hpp"

namespace fedsched {
namespace {

class RlskRouter final : public Router {
 public:
  explicit RlskRouter(std::function<std::size_t(const RlskQuestion&)> choose) : choose_(std::move(choose)) {}
  explicit RlskRouter(Network network) : network_(std::move(network)) {}

  void route(RoutingContext& context) override {
    if (context.turn().empty()) return;
    if (context.now() >= delayed_until_ || context.federation_idle()) {
      const RoutedJob& job = *context.turn().first();
      observe(job, context);
      const std::span<const float> values =
          choose_ ? std::span<const float>() : inference_.run(network_, question_.state);
      const std::size_t action =
          choose_ ? choose_(question_) : best_allowed_action(values, question_.allowed);
      if (action < context.clusters().size()) {
        delayed_until_ = 0;
        if (!values.empty())
          context.record_scores(job, "Q-value", Scorecard::Wins::kHighest,
                                [&](std::size_t i) { return values[(*job.eligible)[i]]; });
        context.send(job, static_cast<ClusterId>(action));
        return;
      }
      delayed_until_ = context.now() + kRlskDelay;
      ++delays_;
    }
    context.wake_at(delayed_until_);
  }

  [[nodiscard]] Binding binding() const override { return Binding::kBlind; }

  void count(Counts& counts) const override { counts[Count::kDelays] += delays_; }

 private:
  void observe(const RoutedJob& job, const RoutingContext& context) {
    const std::span<const ClusterView> clusters = context.clusters();
    question_.now = context.now();
    question_.state.clear();
    for (const ClusterView& cluster : clusters) {
      // What waits there counts too, or all full clusters would look alike.
      for (const double share : shares(cluster.used() + cluster.ready(), cluster.usable()).of)
        question_.state.push_back(static_cast<float>(share <= 1 ? share : 1 + (std::log(share) / 2)));
    }
    const double mean_cluster = 1 / static_cast<double>(clusters.size());
    for (const double share : shares(job.profile.first_demand, capacity_of(clusters)).of) {
      question_.state.push_back(compress(share, mean_cluster));
    }
    question_.state.push_back(compress(to_seconds(job.profile.critical_path), 3600));

    question_.allowed.assign(rlsk_action_count(clusters.size()), false);
    for (const ClusterId cluster : *job.eligible) question_.allowed[cluster] = true;
    question_.allowed.back() = !context.federation_idle();
  }

  /// Set by a trainer. If it is empty, the network decides.
  std::function<std::size_t(const RlskQuestion&)> choose_;
  Network network_;
  Inference inference_;
  RlskQuestion question_;
  Time delayed_until_ = 0;
  std::int64_t delays_ = 0;
};

std::unique_ptr<Router> make_trained(const PartContext& context) {
  const Model& model = *context.model;
  const std::size_t trained_for = model.network(kRlskFeatureSet).outputs() - 1;
  if (trained_for != context.clusters) {
    throw InputError(
        fmt::format("{}: this rlsk model was trained for {} clusters, and the federation has {}; train one "
                    "on this federation",
                    model.source, trained_for, context.clusters));
  }
  return std::make_unique<RlskRouter>(
      model.network(kRlskFeatureSet, rlsk_state_size(context.clusters), rlsk_action_count(context.clusters)));
}

}  // namespace

std::unique_ptr<Router> make_rlsk_router(std::function<std::size_t(const RlskQuestion&)> choose) {
  return std::make_unique<RlskRouter>(std::move(choose));
}

Registered<Router> rlsk_route() {
  return {"rlsk", "A deep Q-network that sends the first held job to a cluster or delays it", make_trained,
          true};
}

}  // namespace fedsched
