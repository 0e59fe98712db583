#include "tests/support/plain_cluster.hpp"

#include <algorithm>
#include <cmath>

#include "local/policies/kube.hpp"
#include "local/policies/weighted.hpp"

namespace fedsched {

std::optional<DeviceSet> PlainNode::fit(const Task& task) const {
  const Resources& demand = task.demand;
  if (!(used + demand).fits_in(group->capacity) || instances >= group->max_instances || limit == 0 ||
      !matches(task.selector, group->labels))
    return std::nullopt;
  DeviceSet chosen = 0;
  for (std::int64_t left = demand.gpu; left > 0; left -= kDevice) {
    std::optional<std::size_t> fullest;
    for (std::size_t device = 0; device < devices.size(); ++device) {
      const bool possible =
          ((chosen >> device) & 1) == 0 && devices[device] + std::min(left, kDevice) <= kDevice;
      if (possible && (!fullest || devices[device] > devices[*fullest])) fullest = device;
    }
    if (!fullest) return std::nullopt;
    chosen |= DeviceSet{1} << *fullest;
  }
  return chosen;
}

std::int32_t PlainNode::count(const Task& task, std::int32_t most) const {
  if (most == 0 || !fit(task)) return 0;
  if (most == 1) return 1;
  PlainNode copy = *this;
  std::int32_t found = 0;
  for (; found < most; ++found) {
    const std::optional<DeviceSet> chosen = copy.fit(task);
    if (!chosen) break;
    copy.change(task.demand, *chosen, 1);
  }
  return found;
}

void PlainNode::change(const Resources& demand, DeviceSet chosen, int sign) {
  used += demand * sign;
  instances += sign;
  if (limit != kAnyNumber) limit -= sign;
  for (std::size_t device = 0; device < devices.size(); ++device) {
    if (((chosen >> device) & 1) != 0) devices[device] += sign * std::min(demand.gpu, kDevice);
  }
}

PlainNodes empty_nodes(const Cluster& cluster) {
  PlainNodes nodes;
  for (const NodeGroup& group : cluster.groups) {
    const std::vector<std::int64_t> devices(static_cast<std::size_t>(group.capacity.gpu / kDevice));
    nodes.insert(nodes.end(), static_cast<std::size_t>(group.count), {&group, {}, 0, devices});
  }
  return nodes;
}

bool has_room(const PlainNodes& nodes, const Task& task, std::int32_t instances) {
  for (const PlainNode& node : nodes) {
    instances -= node.count(task, instances);
    if (instances == 0) return true;
  }
  return false;
}

double PlainPlacer::score(const PlainNode& node, const Resources& demand) const {
  const Resources& capacity = node.group->capacity;
  const Resources idle = capacity - node.used;
  if (place_ == "best-fit") return -shares(idle - demand, capacity).sum();
  if (place_ == "weighted") return weighted_score(demand, idle, capacity).total();
  if (place_ != "kube") return 0;
  const Resources& a = capacity;
  const Resources r = node.used + demand;
  const std::int64_t least_allocated =
      ((100 * (a.cpu - r.cpu) / a.cpu) + (100 * (a.memory - r.memory) / a.memory)) / 2;
  const Amounts fractions = shares(r, a);
  return static_cast<double>(least_allocated) +
         std::trunc((1 - std::abs((fractions[0] - fractions[1]) / 2)) * 100);
}

NodeId PlainPlacer::choose(const PlainNodes& nodes, const Task& task, std::int32_t remaining) {
  const Resources& demand = task.demand;
  const bool has_choice = has_room(nodes, task, remaining + 1);
  const bool kube = has_choice && place_ == "kube";
  const bool rotates = kube || (has_choice && place_ == "round-robin");
  const std::size_t stop_at = kube ? kube_sample_size(nodes.size()) : 1;
  const std::size_t first = rotates ? start_ : 0;
  std::vector<std::size_t> best;
  std::size_t feasible = 0;
  for (std::size_t step = 0; step < nodes.size(); ++step) {
    const std::size_t node = (first + step) % nodes.size();
    if (!nodes[node].fit(task)) continue;
    if (!best.empty() && score(nodes[node], demand) > score(nodes[best[0]], demand)) best.clear();
    if (best.empty() || score(nodes[node], demand) == score(nodes[best[0]], demand)) best.push_back(node);
    if (rotates && ++feasible == stop_at) {
      start_ = node + 1;
      break;
    }
  }
  return static_cast<NodeId>(best.at(kube ? random_.below(best.size()) : 0));
}

}  // namespace fedsched
