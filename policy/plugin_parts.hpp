// These functions wrap a plugin's functions as the parts of a policy.
#pragma once

#include <fedsched/plugin.hpp>

#include "policy/policy.hpp"

namespace fedsched {

using RouteScore = std::function<double(const plugin::Job&, const plugin::Cluster&)>;
using PlaceScore = std::function<double(const plugin::Task&, const plugin::Node&)>;

std::unique_ptr<Router> adapt(RouteScore score);
std::unique_ptr<Router> adapt(plugin::Route route);
std::unique_ptr<Order> adapt(plugin::Order score);
std::unique_ptr<Placer> adapt(PlaceScore score);
std::unique_ptr<Placer> adapt(plugin::Place place);
std::unique_ptr<Controller> adapt(plugin::Control control);

}  // namespace fedsched
