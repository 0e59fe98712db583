// The placer `drs` asks a deep Q-network for a node, given every node's measured CPU, memory, network and
// disk.
#include "local/policies/drs.hpp"

#include <fmt/format.h>

#include "common/inference/inference.hpp"
#include "common/inference/model.hpp"
#include "local/nodes/node_balance.hpp"

namespace fedsched {
namespace {

Usage as_figures(const Resources& resources, const Rates& rates) {
  Usage figures = {static_cast<double>(resources.cpu), static_cast<double>(resources.memory)};
  for (std::size_t r = 0; r < kRateCount; ++r) figures[2 + r] = static_cast<double>(rates[r]);
  return figures;
}

class DrsPlacer final : public Placer {
 public:
  explicit DrsPlacer(std::function<std::size_t(const PlacementContext&, const Choice&)> choose)
      : choose_(std::move(choose)) {}

  void place(PlacementContext& context) override {
    const Monitor& monitor = context.monitor();
    choice_.state.clear();
    Usage largest{};
    for (NodeId node = 0; node < monitor.size(); ++node) {
      for (const double share : monitor.mean(context.now(), node))
        choice_.state.push_back(static_cast<float>(share));
      const Usage size = as_figures(context.nodes().capacity(node), monitor.limits(node));
      for (std::size_t i = 0; i < kUsageCount; ++i) largest[i] = std::max(largest[i], size[i]);
    }
    const Usage wanted = as_figures(context.demand(), context.rates());
    for (std::size_t i = 0; i < kUsageCount; ++i)
      choice_.state.push_back(largest[i] > 0 ? static_cast<float>(std::min(wanted[i] / largest[i], 1.0)) : 0);
    choice_.allowed.assign(monitor.size(), false);
    for (const NodeId node : context.candidates()) choice_.allowed[node] = true;
    // The monitor shows nothing new until time passes, so each further instance would get the same answer.
    context.fill(static_cast<NodeId>(choose_(context, choice_)));
  }

  [[nodiscard]] bool reads_monitor() const override { return true; }

 private:
  std::function<std::size_t(const PlacementContext&, const Choice&)> choose_;
  Choice choice_;
};

std::unique_ptr<Placer> make_trained(const PartContext& context) {
  const Model& model = *context.model;
  if (const std::size_t trained_for = model.network(kDrsFeatureSet).outputs(); trained_for != context.nodes) {
    throw InputError(
        fmt::format("{}: this drs model was trained for clusters of {}, and the federation has one of {}; "
                    "train one on this federation",
                    model.source, counted(static_cast<std::int64_t>(trained_for), "node"), context.nodes));
  }
  const Network& network = model.network(kDrsFeatureSet, drs_state_size(context.nodes), context.nodes);
  return make_drs_placer([network, inference = Inference()](const PlacementContext& /*placement*/,
                                                            const Choice& choice) mutable {
    return best_allowed_action(inference.run(network, choice.state), choice.allowed);
  });
}

}  // namespace

Usage usage_with_instance(const PlacementContext& context, NodeId node) {
  const Usage wanted = as_figures(context.demand(), context.rates());
  const Usage size = as_figures(context.nodes().capacity(node), context.monitor().limits(node));
  Usage usage = context.monitor().mean(context.now(), node);
  for (std::size_t i = 0; i < kUsageCount; ++i) {
    if (size[i] > 0) usage[i] = std::min(usage[i] + (wanted[i] / size[i]), 1.0);
  }
  return usage;
}

std::vector<double> drs_gains(const PlacementContext& context) {
  std::vector<Usage> nodes(context.monitor().size());
  for (NodeId node = 0; node < nodes.size(); ++node)
    nodes[node] = context.monitor().mean(context.now(), node);
  const UsageSums sums(nodes);
  const double before = sums.balance().reward();
  std::vector<double> gains(nodes.size());
  for (const NodeId node : context.candidates())
    gains[node] =
        sums.with_change(nodes[node], usage_with_instance(context, node)).balance().reward() - before;
  return gains;
}

std::unique_ptr<Placer> make_drs_placer(
    std::function<std::size_t(const PlacementContext&, const Choice&)> choose) {
  return std::make_unique<DrsPlacer>(std::move(choose));
}

Registered<Placer> drs_place() {
  return {"drs", "A deep Q-network that sees each node's measured CPU, memory, network and disk",
          make_trained, true};
}

}  // namespace fedsched
