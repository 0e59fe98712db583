#include "local/rules/cheapest_nodes.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <tuple>

namespace fedsched {
namespace {

using PowerUse = ElasticNodes::State;

double price_of(const NodePool& nodes, NodeId node) { return nodes.kinds()[nodes.kind_of(node)].price; }

}  // namespace

void keep_to_cheapest_nodes(const NodePool& nodes, const ElasticNodes& elastic, std::int32_t unit,
                            PlacementContext& placement) {
  std::int32_t missing = unit;
  for (const PowerUse state : {PowerUse::kFixed, PowerUse::kOn}) {
    for (const NodeId node : placement.candidates())
      missing -= elastic.state(node) == state ? placement.count(node, missing) : 0;
    if (missing > 0) continue;
    placement.restrict([&](NodeId node) { return elastic.state(node) <= state ? kAnyNumber : 0; });
    return;
  }

  std::vector<NodeId> off(placement.candidates().begin(), placement.candidates().end());
  std::erase_if(off, [&](NodeId node) { return elastic.state(node) != PowerUse::kOff; });
  const std::int32_t wanted = unit > 1 ? missing : placement.remaining();
  const auto cost_of = [&](NodeId node) {
    const std::int32_t instances = placement.count(node, wanted);
    return std::tuple(price_of(nodes, node) / instances, -instances, nodes.capacity(node).gpu,
                      nodes.capacity(node).cpu, node);
  };
  std::vector<NodeId> chosen;
  // Nodes of one kind are alike while they are off, so one pass finds all that are needed of the cheapest.
  while (missing > 0) {
    const std::size_t kind = nodes.kind_of(*std::ranges::min_element(off, {}, cost_of));
    std::erase_if(off, [&](NodeId node) {
      if (missing == 0 || nodes.kind_of(node) != kind) return false;
      missing -= placement.count(node, missing);
      chosen.push_back(node);
      return true;
    });
  }
  std::ranges::sort(chosen);
  placement.restrict([&](NodeId node) {
    return elastic.state(node) != PowerUse::kOff || std::ranges::binary_search(chosen, node) ? kAnyNumber : 0;
  });
}

std::vector<NodeId> cheapest_nodes_that(const NodePool& nodes, const ElasticNodes& elastic,
                                        std::vector<NodeId> among,
                                        const std::function<bool(std::span<const NodeId>)>& fits) {
  std::ranges::stable_sort(among, {}, [&](NodeId node) {
    return std::pair(elastic.state(node), elastic.state(node) == PowerUse::kOff ? price_of(nodes, node) : 0);
  });
  // All fixed nodes stay, since they cost nothing more.
  std::size_t enough = among.size();
  auto least = static_cast<std::size_t>(
      std::ranges::count_if(among, [&](NodeId node) { return elastic.state(node) == PowerUse::kFixed; }));
  while (least < enough) {
    const std::size_t middle = std::midpoint(least, enough);
    if (fits(std::span(among).first(middle))) {
      enough = middle;
    } else {
      least = middle + 1;
    }
  }
  among.resize(enough);
  return among;
}

}  // namespace fedsched
