#include "local/executors/kubernetes/inventory.hpp"

#include <fmt/format.h>

#include <utility>

#include "common/base/text.hpp"
#include "common/model/elastic.hpp"

namespace fedsched::kubernetes {

Inventory::Inventory(const KubernetesCluster& settings)
    : namespaces_(join(settings.namespaces, "|")), pools_(settings.pools) {}

void Inventory::put_node(Time now, const std::string& uid, const Node& node) {
  const std::string name = node.group.name;
  if (node.group.capacity.cpu == 0) {  // it has not reported yet
    remove_node(uid);
    return;
  }
  KnownNode& known = nodes_[name];
  if (known.node.group != node.group || known.node.unavailable_reason != node.unavailable_reason)
    changed_.insert(name);
  const bool has_arrived = !known.was_available && node.unavailable_reason.empty();
  known = {uid, node, known.reported && known.node.group == node.group, known.was_available || has_arrived};
  // The cluster's scheduler gets a moment to bind the pods for which an autoscaler has added the node.
  if (has_arrived && !closed_ && pools_.pool_of(node.group) != nullptr)
    backoffs_[name] = {now + (3 * kSecond), kSecond, true};
  node_names_[uid] = name;
  node_list_changed_ |= !known.reported;
}

void Inventory::remove_node(const std::string& uid) {
  const auto name = node_names_.extract(uid);
  const auto known = name ? nodes_.find(name.mapped()) : nodes_.end();
  if (known == nodes_.end() || known->second.uid != uid) return;
  changed_.insert(known->first);
  backoffs_.erase(known->first);
  nodes_.erase(known);
  node_list_changed_ = true;
}

void Inventory::put_pod(const Pod& pod, bool is_run) {
  const std::string& node = pod.node.empty() && !pod.terminating ? pod.nominated_node : pod.node;
  if (node.empty() || pod.ended()) {
    remove_pod(pod.uid);
    return;
  }
  const Charge own{pod.request, is_run && !pod.node.empty() ? Occupancy() : Occupancy{pod.request, 1}};
  const auto before = pods_.find(pod.uid);
  if (before != pods_.end() && before->second.first == node && before->second.second.others == own.others &&
      before->second.second.request == own.request)
    return;
  remove_pod(pod.uid);
  pods_[pod.uid] = {node, own};
  if (!pod.anti_affinity.empty()) anti_affinities_[pod.uid] = pod.anti_affinity;
  charge(node, own, 1);
}

void Inventory::remove_pod(const std::string& uid) {
  anti_affinities_.erase(uid);
  if (const auto pod = pods_.extract(uid)) charge(pod.mapped().first, pod.mapped().second, -1);
}

bool Inventory::has_room(const std::string& node, const Resources& demand) const {
  const auto known = nodes_.find(node);
  if (known == nodes_.end() || !known->second.node.unavailable_reason.empty()) return false;
  const auto sum = sums_.find(node);
  const Resources wanted = demand + (sum != sums_.end() ? sum->second.request : Resources());
  const Resources& capacity = known->second.node.group.capacity;
  return only_named_in(wanted, capacity).fits_in(capacity);
}

bool Inventory::repels(const std::string& kube_namespace, const Labels& labels) const {
  const auto applies = [&](const AntiAffinityTerm& term) {
    return (term.namespaces.empty() || std::ranges::count(term.namespaces, kube_namespace) > 0) &&
           matches(term.selector, labels);
  };
  return std::ranges::any_of(anti_affinities_,
                             [&](const auto& entry) { return std::ranges::any_of(entry.second, applies); });
}

std::string Inventory::site() const {
  std::string least;
  for (const auto& [name, known] : nodes_) {
    if (least.empty() || known.uid < least) least = known.uid;
  }
  return least;
}

void Inventory::close_pool(Time now, const NodeGroup& pool) {
  pools_.close(now, pool);
  change_all();
}

void Inventory::charge(const std::string& node, const Charge& change, std::int32_t sign) {
  Charge& sum = sums_[node];
  sum.request += change.request * sign;
  sum.others.add({change.others.amounts * sign, change.others.instances * sign});
  if (sum.request == Resources() && sum.others == Occupancy()) sums_.erase(node);
  if (change.others != Occupancy()) changed_.insert(node);
}

void Inventory::back_off_from(Time now, const std::string& node) {
  constexpr Time kLongest = 60 * kSecond;
  Backoff& backoff = backoffs_[node];
  if (backoff.active) return;
  backoff.length = now > backoff.until + kLongest ? kSecond : std::min(2 * backoff.length, kLongest);
  backoff.until = now + backoff.length;
  backoff.active = true;
  changed_.insert(node);
}

void Inventory::set_closed(bool closed) {
  if (std::exchange(closed_, closed) != closed) change_all();
}

void Inventory::change_all() {
  for (const auto& [name, capacity] : reported_nodes_) changed_.insert(name);
}

Occupancy Inventory::others_on(const std::string& name) const {
  if (const NodeGroup* const pool = pools_.placeholder_pool(name))
    return closed_ || pools_.is_closed(*pool) ? Occupancy::whole() : Occupancy();
  const auto known = nodes_.find(name);
  const auto backoff = backoffs_.find(name);
  if (closed_ || known == nodes_.end() || !known->second.reported ||
      !known->second.node.unavailable_reason.empty() ||
      (backoff != backoffs_.end() && backoff->second.active))
    return Occupancy::whole();
  const auto sum = sums_.find(name);
  return sum != sums_.end() ? sum->second.others : Occupancy();
}

std::vector<NodeGroup> Inventory::list_nodes() {
  std::vector<NodeGroup> groups;
  for (auto& [name, known] : nodes_) {
    known.reported = true;
    groups.push_back(known.node.group);
  }
  pools_.complete(groups);
  reported_nodes_.clear();
  elastic_nodes_.clear();
  for (NodeGroup& group : groups) {
    if (is_elastic(group.labels)) elastic_nodes_.insert(group.name);
    group.labels[kNameLabel] = group.name;
    group.labels[kNamespaceLabel] = namespaces_;
    reported_nodes_.emplace_back(group.name, group.capacity);
  }
  return groups;
}

ClusterChanges Inventory::changes(Time now) {
  ClusterChanges result;
  for (auto& [name, backoff] : backoffs_) {
    if (now >= backoff.until && std::exchange(backoff.active, false)) changed_.insert(name);
  }
  if (node_list_changed_ && now >= next_list_) {
    node_list_changed_ = false;
    next_list_ = now + kSecond;
    result.nodes = list_nodes();
    change_all();
  }
  if (pools_.reopen(now)) change_all();
  for (const std::string& name : std::exchange(changed_, {}))
    result.others.emplace_back(name, others_on(name));
  return result;
}

std::string Inventory::describe_unschedulable() const {
  constexpr std::size_t kMostNamed = 3;
  if (nodes_.empty() && reported_nodes_.empty()) return "there is no node";
  std::size_t count = 0;
  std::vector<std::string> named;
  for (const auto& [name, known] : nodes_) {
    if (known.node.unavailable_reason.empty()) continue;
    if (count++ < kMostNamed) named.push_back(fmt::format("{}: {}", name, known.node.unavailable_reason));
  }
  if (count == 0) return pools_.describe_closed();
  return fmt::format("{} of {} {} no pods ({}{})", count, counted(std::ssize(nodes_), "node"),
                     count == 1 ? "takes" : "take", join(named, ", "), count > kMostNamed ? ", ..." : "");
}

void Inventory::measure(Time now, const std::map<std::string, Resources>& readings, Monitor& monitor) const {
  for (NodeId node = 0; node < std::min(reported_nodes_.size(), monitor.size()); ++node) {
    const auto& [name, capacity] = reported_nodes_[node];
    const auto reading = readings.find(name);
    const auto sum = sums_.find(name);
    const Resources asked = sum != sums_.end() ? sum->second.request : Resources();
    const Amounts used =
        shares(least_of(reading != readings.end() ? reading->second : asked, capacity), capacity);
    monitor.record(now, node, {used[0], used[1]});
  }
}

}  // namespace fedsched::kubernetes
