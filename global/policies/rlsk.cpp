// The route `rlsk` asks a deep Q-network whether to send the first held job to a cluster or to delay it.
#include "global/policies/rlsk.hpp"

#include <fmt/format.h>

#include "common/inference/inference.hpp"
#include "common/inference/model.hpp"
#include "global/policies/delaying_router.hpp"

namespace fedsched {
namespace {

void describe_as_published(const RoutedJob& job, std::span<const ClusterView> clusters,
                           std::vector<float>& state) {
  state.clear();
  for (const ClusterView& cluster : clusters) {
    // What waits there counts too, or all full clusters would look alike.
    for (const double load : loads_of(cluster).of) state.push_back(static_cast<float>(load_feature(load)));
  }
  const double mean_cluster = 1 / static_cast<double>(clusters.size());
  for (const double share : shares(job.profile.first_demand, capacity_of(clusters)).of)
    state.push_back(compress(share, mean_cluster));
  state.push_back(compress(to_seconds(job.profile.critical_path), 3600));
}

bool is_full_for(const RoutedJob& job, const ClusterView& cluster) {
  const Amounts loads = loads_of(cluster);
  for (std::size_t r = 0; r < kResourceCount; ++r) {
    if (job.profile.first_demand[r] > 0 && loads[r] >= 1) return true;
  }
  return false;
}

class RlskRouter final : public DelayingRouter {
 public:
  RlskRouter(Settings settings, std::function<std::size_t(const RlskQuestion&)> choose)
      : settings_(settings), choose_(std::move(choose)) {}
  RlskRouter(Settings settings, Network network) : settings_(settings), network_(std::move(network)) {}

  [[nodiscard]] Binding binding() const override { return Binding::kBlind; }
  [[nodiscard]] std::vector<JobRank> views() const override { return {longest_first}; }

 private:
  [[nodiscard]] const RoutedJob* preferred_job(const RoutingContext& context) const override {
    return settings_ == Settings::kPaper ? nullptr : urgent_job(context);
  }

  Verdict judge(const RoutedJob& job, RoutingContext& context) override {
    const std::span<const ClusterView> clusters = context.clusters();
    question_.now = context.now();
    allow_eligible(job, context, question_.allowed);
    if (settings_ == Settings::kPaper) {
      describe_as_published(job, clusters, question_.state);
    } else {
      if (!mask_clusters(job, context, question_.allowed)) return {};
      describe_clusters(job, context, question_.state);
    }
    const std::span<const float> values =
        choose_ ? std::span<const float>() : inference_.run(network_, question_.state);
    const std::size_t action = choose_ ? choose_(question_) : best_allowed_action(values, question_.allowed);
    if (action == clusters.size()) return {std::nullopt, kRlskDelay};
    if (!values.empty())
      context.record_scores(job, "Q-value", Scorecard::Wins::kHighest, [&](std::size_t i) {
        const ClusterId id = (*job.eligible)[i];
        return question_.allowed[id] ? values[id] : std::nanf("");
      });
    return {static_cast<ClusterId>(action)};
  }

  Settings settings_;
  /// Set by a trainer. If it is empty, the network decides.
  std::function<std::size_t(const RlskQuestion&)> choose_;
  Network network_;
  Inference inference_;
  RlskQuestion question_;
};

std::unique_ptr<Router> make_trained(const PartContext& context) {
  const Model& model = *context.model;
  if (model.feature_set_id(kRlskNetwork) != kRlskPaperFeatureSet.id)
    return std::make_unique<RlskRouter>(Settings::kRevised,
                                        model.network(kRlskFeatureSet, kRouteColumns.size(), 1));
  const std::size_t trained_for = model.network(kRlskPaperFeatureSet).outputs() - 1;
  if (trained_for != context.clusters) {
    throw InputError(
        fmt::format("{}: this rlsk model was trained for {} clusters, and the federation has {}; train one "
                    "on this federation",
                    model.source, trained_for, context.clusters));
  }
  return std::make_unique<RlskRouter>(Settings::kPaper,
                                      model.network(kRlskPaperFeatureSet, rlsk_state_size(context.clusters),
                                                    rlsk_action_count(context.clusters)));
}

}  // namespace

bool mask_clusters(const RoutedJob& job, const RoutingContext& context, std::vector<bool>& allowed) {
  constexpr double kTolerance = 1.1;
  constexpr double kNearlyFull = 0.9;
  const std::span<const ClusterView> clusters = context.clusters();
  const auto is_open = [&](ClusterId id) { return !is_full_for(job, clusters[id]); };
  if (std::ranges::none_of(*job.eligible, is_open)) return false;
  const BacklogForecast backlog = context.forecast();
  const auto end_in = [&](ClusterId id) {
    const Amounts work = clusters[id].outstanding_work(context.now()) + job.profile.work;
    return std::max(backlog.horizon_seconds, dominant_share(work, clusters[id].capacity()));
  };
  const double latest = kTolerance * end_in(*std::ranges::min_element(*job.eligible, {}, end_in));
  for (const ClusterId id : *job.eligible)
    allowed[id] = is_open(id) && (backlog.arriving || job.is_divisible() || end_in(id) <= latest);
  if (std::ranges::any_of(*job.eligible,
                          [&](ClusterId id) { return allowed[id] && clusters[id].load() < kNearlyFull; }))
    allowed.back() = false;
  return std::ranges::any_of(*job.eligible, [&](ClusterId id) { return allowed[id]; });
}

double longest_first(const RoutedJob& job) { return -(to_seconds(job.profile.critical_path) + job.size); }

const RoutedJob* urgent_job(const RoutingContext& context) {
  constexpr double kUrgentShare = 0.3;
  const RoutedJob* const longest = context.turn().first(1);
  if (longest == nullptr) return nullptr;
  const BacklogForecast backlog = context.forecast();
  const bool is_urgent =
      !backlog.arriving && -longest_first(*longest) > kUrgentShare * backlog.horizon_seconds;
  return is_urgent ? longest : nullptr;
}

std::unique_ptr<Router> make_rlsk_router(Settings settings,
                                         std::function<std::size_t(const RlskQuestion&)> choose) {
  return std::make_unique<RlskRouter>(settings, std::move(choose));
}

Registered<Router> rlsk_route() {
  return {"rlsk", "A deep Q-network that sends the first held job to a cluster or delays it", make_trained,
          true};
}

}  // namespace fedsched
