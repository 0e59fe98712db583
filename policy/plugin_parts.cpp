#include "policy/plugin_parts.hpp"

#include <cmath>

#include "global/policies/delaying_router.hpp"

namespace fedsched {
namespace {

plugin::Amounts in_units(const Amounts& amounts) {
  return {amounts[0] / kCore, amounts[1] / kGibibyte, amounts[2] / kDevice};
}
plugin::Amounts in_units(const Resources& amounts) { return in_units(to_amounts(amounts)); }

plugin::Rates in_units(const Rates& rates) {
  const auto at = [&](std::size_t i) { return static_cast<double>(rates[i]); };
  return {at(0), at(1), at(2), at(3)};
}

plugin::Job job_facts(const RoutedJob& job, Time now) {
  return {in_units(job.profile.work), to_seconds(job.profile.critical_path),
          in_units(job.profile.first_demand), to_seconds(now - job.job->submit)};
}

plugin::Cluster cluster_facts(const RoutedJob& job, ClusterId id, const RoutingContext& context) {
  const ClusterView& cluster = context.clusters()[id];
  return {in_units(cluster.capacity()),
          cluster.load(),
          in_units(cluster.outstanding_work(context.now())),
          in_units(cluster.unreserved()),
          cluster.has_room_for(job),
          id};
}

plugin::Task task_facts(const PlacementContext& context) {
  return {in_units(context.demand()), to_seconds(context.task().estimate), in_units(context.rates())};
}

plugin::Node node_facts(const PlacementContext& context, NodeId node) {
  return {in_units(context.nodes().capacity(node)),
          in_units(context.nodes().idle(node)),
          in_units(context.monitor().limits(node)),
          {},
          node};
}

/// Offers hold the candidates of one decision. A plugin gets pointers to them, since their structs may grow.
template <class Candidate>
class Offers {
 public:
  void clear() { all_.clear(); }
  void add(const Candidate& candidate) { all_.push_back(candidate); }
  [[nodiscard]] bool empty() const { return all_.empty(); }

  const std::vector<const Candidate*>& pointers() {
    pointers_.clear();
    for (const Candidate& candidate : all_) pointers_.push_back(&candidate);
    return pointers_;
  }

  /// The id of the plugin's choice, or of the first candidate if that was not offered.
  std::uint32_t id_of(const Candidate* chosen) {
    const bool was_offered = std::ranges::count(pointers_, chosen) > 0;
    fell_back_ |= !was_offered;
    return static_cast<std::uint32_t>(was_offered ? chosen->id : all_.front().id);
  }

  [[nodiscard]] bool fell_back() const { return fell_back_; }

 private:
  std::vector<Candidate> all_;
  std::vector<const Candidate*> pointers_;
  bool fell_back_ = false;
};

/// A score that is not a number loses to all others.
double comparable(double score) {
  constexpr double kLargest = 1e30;
  return std::isnan(score) ? -kLargest : std::clamp(score, -kLargest, kLargest);
}

class ScoringRouter final : public Router {
 public:
  explicit ScoringRouter(RouteScore score) : score_(std::move(score)) {}

  void route(RoutingContext& context) override {
    const RoutedJob* const job = context.turn().startable();
    if (job == nullptr) return;
    const plugin::Job facts = job_facts(*job, context.now());
    const std::optional<ClusterId> target =
        cheapest_cluster(*job, [&](ClusterId id) -> std::optional<double> {
          if (!context.clusters()[id].is_open_to(*job)) return std::nullopt;
          return -comparable(score_(facts, cluster_facts(*job, id, context)));
        });
    if (target) context.send(*job, *target);
  }

 private:
  RouteScore score_;
};

class PluginOrder final : public Order {
 public:
  explicit PluginOrder(plugin::Order score) : score_(std::move(score)) {}

  [[nodiscard]] double rank(const OrderFacts& facts) const override {
    return -comparable(score_({facts.work, facts.arrival}));
  }
  [[nodiscard]] Reranking reranking() const override { return Reranking::kWithWork; }
  [[nodiscard]] RunTimes run_times() const override { return RunTimes::kPredicted; }

 private:
  plugin::Order score_;
};

class ScoringPlacer final : public Placer {
 public:
  explicit ScoringPlacer(PlaceScore score) : score_(std::move(score)) {}

  void place(PlacementContext& context) override {
    const plugin::Task task = task_facts(context);
    const auto score = [&](NodeId node) { return comparable(score_(task, node_facts(context, node))); };
    ranking_.place_each(
        context, [&](std::size_t position) { return score(context.candidates()[position]); }, score,
        [](NodeId /*node*/) {});
  }

 private:
  PlaceScore score_;
  Ranking ranking_;
};

class ChoosingRouter final : public DelayingRouter {
 public:
  explicit ChoosingRouter(plugin::Route route) : route_(std::move(route)) {}

  [[nodiscard]] Binding binding() const override { return Binding::kEarly; }
  [[nodiscard]] bool fell_back() const override { return clusters_.fell_back(); }

 private:
  Verdict judge(const RoutedJob& job, RoutingContext& context) override {
    constexpr double kLongestDelay = 1e9;
    clusters_.clear();
    for (const ClusterId id : *job.eligible) clusters_.add(cluster_facts(job, id, context));
    const auto [cluster, delay] = route_(job_facts(job, context.now()), clusters_.pointers());
    if (cluster != nullptr) return {clusters_.id_of(cluster)};
    return {std::nullopt, from_seconds(std::clamp(comparable(delay), 0.0, kLongestDelay))};
  }

  plugin::Route route_;
  Offers<plugin::Cluster> clusters_;
};

class ChoosingPlacer final : public Placer {
 public:
  explicit ChoosingPlacer(plugin::Place place) : place_(std::move(place)) {}

  void place(PlacementContext& context) override {
    while (context.remaining() > 0) {
      nodes_.clear();
      for (const NodeId node : context.candidates()) {
        if (!context.fits(node)) continue;
        plugin::Node facts = node_facts(context, node);
        const Usage usage = context.monitor().mean(context.now(), node);
        facts.used = {usage[2], usage[3], usage[4], usage[5]};
        nodes_.add(facts);
      }
      if (nodes_.empty()) return;
      context.take(nodes_.id_of(place_(task_facts(context), nodes_.pointers())));
    }
  }

  [[nodiscard]] bool reads_monitor() const override { return true; }
  [[nodiscard]] bool fell_back() const override { return nodes_.fell_back(); }

 private:
  plugin::Place place_;
  Offers<plugin::Node> nodes_;
};

class PluginController final : public Controller {
 public:
  explicit PluginController(plugin::Control control) : control_(std::move(control)) {}

  ControlAction act(const Observation& seen) override {
    const auto [kind, nodes] =
        control_({to_seconds(seen.now), seen.cpu, seen.memory, seen.network, seen.backlog, seen.imbalance,
                  seen.nodes, seen.awake_nodes, seen.missing_nodes});
    if (static_cast<std::size_t>(kind) >= kControlNames.size()) return {};
    return {static_cast<Control>(kind), std::clamp<std::int64_t>(nodes, 0, seen.nodes)};
  }

 private:
  plugin::Control control_;
};

}  // namespace

std::unique_ptr<Router> adapt(RouteScore score) { return std::make_unique<ScoringRouter>(std::move(score)); }
std::unique_ptr<Router> adapt(plugin::Route route) {
  return std::make_unique<ChoosingRouter>(std::move(route));
}
std::unique_ptr<Order> adapt(plugin::Order score) { return std::make_unique<PluginOrder>(std::move(score)); }
std::unique_ptr<Placer> adapt(PlaceScore score) { return std::make_unique<ScoringPlacer>(std::move(score)); }
std::unique_ptr<Placer> adapt(plugin::Place place) {
  return std::make_unique<ChoosingPlacer>(std::move(place));
}
std::unique_ptr<Controller> adapt(plugin::Control control) {
  return std::make_unique<PluginController>(std::move(control));
}

}  // namespace fedsched
