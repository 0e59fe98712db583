#include "local/daemon/cluster_nodes.hpp"

#include <utility>

namespace fedsched {

ClusterNodes::ClusterNodes(Cluster listed) : listed_(std::move(listed)) {
  if (can_change()) return;
  cluster_ = listed_;
  names_ = cluster_.node_names();
}

std::optional<NodeId> ClusterNodes::find(const std::string& name) const {
  const auto found = ids_.find(name);
  return found != ids_.end() ? std::optional(found->second) : std::nullopt;
}

void ClusterNodes::take(ClusterChanges changes) {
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
  Loads homeless = runs;
  changed_.merge(std::exchange(padded_, {}));
  const auto pad = [&](NodeGroup& node, const Occupancy& load) {
    if (load.amounts.fits_in(node.capacity) && load.instances <= node.max_instances) return;
    node.capacity = most_of(node.capacity, load.amounts);
    node.max_instances = std::max(node.max_instances, load.instances);
    changed_.insert(*padded_.insert(node.name).first);
  };
  for (NodeGroup& node : fitted.groups) {
    if (const auto load = homeless.extract(node.name)) pad(node, load.mapped());
  }
  for (const auto& [name, load] : homeless) {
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

void ClusterNodes::set_strays(Loads strays) {
  for (const Loads* loads : {&strays_, &strays}) {
    for (const auto& [node, load] : *loads) changed_.insert(node);
  }
  strays_ = std::move(strays);
}

Occupancy ClusterNodes::occupancy(const std::string& node) const {
  const auto others = others_.find(node);
  if (others == others_.end() || others->second == Occupancy::whole() || padded_.contains(node))
    return Occupancy::whole();
  Occupancy sum = others->second;
  if (const auto strays = strays_.find(node); strays != strays_.end()) sum.add(strays->second);
  return sum;
}

bool ClusterNodes::tell(LocalAgent& agent) {
  for (const std::string& name : changed_) {
    if (const std::optional<NodeId> node = find(name)) agent.occupy(*node, occupancy(name));
  }
  return !std::exchange(changed_, {}).empty();
}

void ClusterNodes::tell_all(LocalAgent& agent) {
  strays_.clear();
  for (const auto& [name, node] : ids_) changed_.insert(name);
  tell(agent);
}

}  // namespace fedsched
