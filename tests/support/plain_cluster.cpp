#include "tests/support/plain_cluster.hpp"

#include <algorithm>
#include <cmath>

#include "local/policies/kube.hpp"
#include "local/policies/weighted.hpp"

namespace fedsched {

std::optional<DeviceSet> PlainNode::fit(const Resources& demand) const {
  if (!(used + demand).fits_in(capacity)) return std::nullopt;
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

void PlainNode::change(const Resources& demand, DeviceSet chosen, int sign) {
  used += demand * sign;
  for (std::size_t device = 0; device < devices.size(); ++device) {
    if (((chosen >> device) & 1) != 0) devices[device] += sign * std::min(demand.gpu, kDevice);
  }
}

PlainCluster::PlainCluster(const Cluster& cluster, std::string place, std::uint64_t seed)
    : place_(std::move(place)), random_(seed) {
  for (const NodeGroup& group : cluster.groups) {
    const PlainNode node{group.capacity,
                         {},
                         std::vector<std::int64_t>(static_cast<std::size_t>(group.capacity.gpu / kDevice))};
    nodes.insert(nodes.end(), static_cast<std::size_t>(group.count), node);
  }
}

bool PlainCluster::has_room(const Resources& demand) const {
  return std::ranges::any_of(nodes, [&](const PlainNode& node) { return node.fit(demand).has_value(); });
}

bool PlainCluster::has_choice(const Resources& demand, std::int32_t instances) const {
  for (PlainNode copy : nodes) {
    while (const std::optional<DeviceSet> chosen = copy.fit(demand)) {
      if (--instances < 0) return true;
      copy.change(demand, *chosen, 1);
    }
  }
  return false;
}

double PlainCluster::score(const PlainNode& node, const Resources& demand) const {
  const Resources idle = node.capacity - node.used;
  if (place_ == "best-fit") return -shares(idle - demand, node.capacity).sum();
  if (place_ == "weighted") return weighted_score(demand, idle, node.capacity).total();
  if (place_ != "kube") return 0;
  const Resources& a = node.capacity;
  const Resources r = node.used + demand;
  const std::int64_t least_allocated =
      ((100 * (a.cpu - r.cpu) / a.cpu) + (100 * (a.memory - r.memory) / a.memory)) / 2;
  const Amounts fractions = shares(r, a);
  return static_cast<double>(least_allocated) +
         std::trunc((1 - std::abs((fractions[0] - fractions[1]) / 2)) * 100);
}

NodeId PlainCluster::choose(const Resources& demand, bool has_choice) {
  const bool kube = has_choice && place_ == "kube";
  const bool rotates = kube || (has_choice && place_ == "round-robin");
  const std::size_t stop_at = kube ? kube_sample_size(nodes.size()) : 1;
  const std::size_t first = rotates ? start_ : 0;
  std::vector<std::size_t> best;
  std::size_t feasible = 0;
  for (std::size_t step = 0; step < nodes.size(); ++step) {
    const std::size_t node = (first + step) % nodes.size();
    if (!nodes[node].fit(demand)) continue;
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
