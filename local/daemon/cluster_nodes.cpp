#include "local/daemon/cluster_nodes.hpp"

#include <utility>

namespace fedsched {

ClusterNodes::ClusterNodes(Cluster listed) : listed_(std::move(listed)) {
  if (can_change()) return;
  cluster_ = listed_;
  // These nodes are parts of the agent's host, so there is no boot to wait for.
  for (NodeGroup& group : cluster_.groups) {
    if (group.min_count) group.boot_delay = 0;
  }
  names_ = cluster_.node_names();
}

double ClusterNodes::price(NodeId node, const Resources& demand) const {
  std::int64_t end = 0;
  for (const NodeGroup& group : cluster_.groups) {
    end += group.count;
    if (std::cmp_less(node, end))
      return group.price ? *group.price * std::min(dominant_share(demand, group.capacity), 1.0) : 0;
  }
  return 0;
}

std::optional<NodeId> ClusterNodes::find(const std::string& name) const {
  const auto found = ids_.find(name);
  return found != ids_.end() ? std::optional(found->second) : std::nullopt;
}

void ClusterNodes::apply(ClusterChanges changes) {
  if (changes.nodes) {
    listed_.groups = std::move(*changes.nodes);
    others_.clear();
  }
  for (const auto& [node, others] : changes.others) {
    others_[node] = others;
    changed_.insert(node);
  }
}

bool ClusterNodes::fit(const Loads& runs) {
  Cluster fitted = listed_;
  Loads unlisted = runs;
  changed_.merge(std::exchange(padded_, {}));
  const auto pad = [&](NodeGroup& node, const Occupancy& load) {
    Resources amounts = load.amounts;
    // A node that states no storage has ample.
    if (!node.capacity.named.lists(kEphemeralStorage))
      amounts.named -= Resources::Named({{kEphemeralStorage, amounts.named[kEphemeralStorage]}});
    if (amounts.fits_in(node.capacity) && load.instances <= node.max_instances) return;
    node.capacity = most_of(node.capacity, amounts);
    node.max_instances = std::max(node.max_instances, load.instances);
    changed_.insert(*padded_.insert(node.name).first);
  };
  for (NodeGroup& node : fitted.groups) {
    if (const auto load = unlisted.extract(node.name)) pad(node, load.mapped());
  }
  for (const auto& [name, load] : unlisted) {
    NodeGroup& node = fitted.groups.emplace_back(NodeGroup{name, 1, {1, 0, 0}});
    node.max_instances = 0;
    node.is_one_node = true;
    pad(node, load);
  }
  if (fitted == cluster_) return false;
  cluster_ = std::move(fitted);
  names_ = cluster_.node_names();
  ids_.clear();
  for (NodeId node = 0; node < names_.size(); ++node) ids_[names_[node]] = node;
  return true;
}

void ClusterNodes::set_misplaced(Loads misplaced) {
  for (const Loads* loads : {&misplaced_, &misplaced}) {
    for (const auto& [node, load] : *loads) changed_.insert(node);
  }
  misplaced_ = std::move(misplaced);
}

Occupancy ClusterNodes::occupancy(const std::string& node) const {
  const auto others = others_.find(node);
  if (others == others_.end() || others->second == Occupancy::whole() || padded_.contains(node))
    return Occupancy::whole();
  Occupancy sum = others->second;
  if (const auto misplaced = misplaced_.find(node); misplaced != misplaced_.end()) sum.add(misplaced->second);
  return sum;
}

bool ClusterNodes::sync_occupancy(LocalAgent& agent) {
  for (const std::string& name : changed_) {
    if (const std::optional<NodeId> node = find(name)) agent.occupy(*node, occupancy(name));
  }
  return !std::exchange(changed_, {}).empty();
}

void ClusterNodes::sync_all_occupancy(LocalAgent& agent) {
  misplaced_.clear();
  for (const auto& [name, node] : ids_) changed_.insert(name);
  sync_occupancy(agent);
}

}  // namespace fedsched
