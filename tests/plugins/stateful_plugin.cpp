// A plugin whose parts keep state, and use what only such parts can see and do.
#include <fedsched/plugin.hpp>

#include <algorithm>
#include <utility>

namespace {

namespace plugin = fedsched::plugin;

/// Lets the first job wait for a minute, and then takes the cluster with the most free cores.
plugin::Route make_route(const plugin::Start& /*start*/) {
  return [is_first = true](const plugin::Job& /*job*/,
                           const std::vector<const plugin::Cluster*>& clusters) mutable {
    if (std::exchange(is_first, false)) return plugin::Dispatch{nullptr, 60};
    return plugin::Dispatch{
        std::ranges::max(clusters, {}, [](const auto* each) { return each->free.cores; })};
  };
}

plugin::Order make_order(const plugin::Start& /*start*/) {
  return [asked = 0.0](const plugin::Waiting& /*job*/) mutable { return ++asked; };
}

plugin::Place make_place(const plugin::Start& /*start*/) {
  return [](const plugin::Task& /*task*/, const std::vector<const plugin::Node*>& nodes) {
    return std::ranges::min(nodes, {}, [](const auto* each) { return each->used.net_in; });
  };
}

plugin::Place make_broken_place(const plugin::Start& /*start*/) {
  return
      [](const plugin::Task& /*task*/, const std::vector<const plugin::Node*>& /*nodes*/) { return nullptr; };
}

plugin::Control make_controller(const plugin::Start& /*start*/) {
  return [nodes = 1](const plugin::Federation& /*seen*/) mutable {
    return plugin::Action{plugin::Action::Kind::kScaleDown, std::exchange(nodes, 0)};
  };
}

}  // namespace

void fedsched_register(plugin::Parts& parts) {
  parts.add_stateful_route("hesitant", "", make_route);
  parts.add_stateful_order("latest", "", make_order);
  parts.add_stateful_place("quiet", "", make_place);
  parts.add_stateful_place("broken", "", make_broken_place);
  parts.add_controller("park-one", "", make_controller);
}
