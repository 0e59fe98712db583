#include "policy/plugins.hpp"

#include <dlfcn.h>
#include <fedsched/plugin.hpp>
#include <fmt/format.h>

#include <cmath>
#include <cstdlib>

#include "common/base/files.hpp"
#include "common/base/process.hpp"
#include "policy/policy.hpp"

namespace fedsched {

// The build defines these beside each registry.
void add_part(Registered<Router> part);
void add_part(Registered<Order> part);
void add_part(Registered<Placer> part);

namespace {

constexpr const char* kPluginsVariable = "FEDSCHED_PLUGINS";

using RouteScore = std::function<double(const plugin::Job&, const plugin::Cluster&)>;
using OrderScore = std::function<double(const plugin::Waiting&)>;
using PlaceScore = std::function<double(const plugin::Task&, const plugin::Node&)>;

plugin::Amounts in_units(const Amounts& amounts) {
  return {amounts[0] / kCore, amounts[1] / kGibibyte, amounts[2] / kDevice};
}
plugin::Amounts in_units(const Resources& amounts) { return in_units(to_amounts(amounts)); }

/// A score that is not a number loses to all others.
double comparable(double score) {
  constexpr double kLargest = 1e30;
  return std::isnan(score) ? -kLargest : std::clamp(score, -kLargest, kLargest);
}

class PluginRouter final : public Router {
 public:
  explicit PluginRouter(RouteScore score) : score_(std::move(score)) {}

  void route(RoutingContext& context) override {
    const RoutedJob* const job = context.turn().startable();
    if (job == nullptr) return;
    const plugin::Job facts{in_units(job->profile.work), to_seconds(job->profile.critical_path)};
    const std::optional<ClusterId> target =
        cheapest_cluster(*job, [&](ClusterId id) -> std::optional<double> {
          const ClusterView& cluster = context.clusters()[id];
          if (!cluster.is_open_to(*job)) return std::nullopt;
          return -comparable(score_(facts, {in_units(cluster.capacity()), cluster.load(),
                                            in_units(cluster.outstanding_work(context.now()))}));
        });
    if (target) context.send(*job, *target);
  }

 private:
  RouteScore score_;
};

class PluginOrder final : public Order {
 public:
  explicit PluginOrder(OrderScore score) : score_(std::move(score)) {}

  [[nodiscard]] double rank(const OrderFacts& facts) const override {
    return -comparable(score_({facts.work, facts.arrival}));
  }
  [[nodiscard]] Reranking reranking() const override { return Reranking::kWithWork; }
  [[nodiscard]] RunTimes run_times() const override { return RunTimes::kPredicted; }

 private:
  OrderScore score_;
};

class PluginPlacer final : public Placer {
 public:
  explicit PluginPlacer(PlaceScore score) : score_(std::move(score)) {}

  void place(PlacementContext& context) override {
    const plugin::Task task{in_units(context.demand()), to_seconds(context.task().estimate)};
    const NodePool& nodes = context.nodes();
    ranking_.place_each(context, [&](NodeId node) {
      return comparable(score_(task, {in_units(nodes.capacity(node)), in_units(nodes.idle(node))}));
    });
  }

 private:
  PlaceScore score_;
  Ranking ranking_;
};

class PluginParts final : public plugin::Parts {
 public:
  void add_route(const char* name, const char* description, RouteScore score) override {
    add<PluginRouter>(route_registry(), name, description, std::move(score));
  }
  void add_order(const char* name, const char* description, OrderScore score) override {
    add<PluginOrder>(order_registry(), name, description, std::move(score));
  }
  void add_place(const char* name, const char* description, PlaceScore score) override {
    add<PluginPlacer>(place_registry(), name, description, std::move(score));
  }

 private:
  template <class Adapter, class Part, class Score>
  static void add(const Registry<Part>& registry, const std::string& name, const char* description,
                  Score score) {
    if (name.empty() || name.find_first_of("/+, ") != std::string::npos ||
        std::ranges::count(registry, name, &Registered<Part>::name) > 0)
      throw InputError(
          fmt::format("the name {} is taken, or has one of / + , or a space; choose another", quote(name)));
    add_part(Registered<Part>{name, description, [score = std::move(score)](const PartContext& /*context*/) {
                                return std::make_unique<Adapter>(score);
                              }});
  }
};

}  // namespace

void load_plugin(const std::filesystem::path& file) {
  static std::vector<std::string> loaded;
  check_readable(file);
  const std::string path = std::filesystem::canonical(file);
  if (std::ranges::count(loaded, path) > 0) return;
  if (path.find(':') != std::string::npos)
    throw InputError(printable(path) + ": a plugin's path cannot have a colon; move it");
  void* const library = ::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const entry = library != nullptr ? ::dlsym(library, "fedsched_register") : nullptr;
  if (entry == nullptr)
    throw InputError(printable(::dlerror()) +
                     "; a plugin is a shared library that defines fedsched_register");
  PluginParts parts;
  reinterpret_cast<decltype(&fedsched_register)>(entry)(parts);
  loaded.push_back(path);
  ::setenv(kPluginsVariable, join(loaded, ":").c_str(), 1);
}

void load_inherited_plugins() {
  for (const std::string& file : split(environment_variable(kPluginsVariable), ":")) load_plugin(file);
}

}  // namespace fedsched
