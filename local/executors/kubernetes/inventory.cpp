#include "local/executors/kubernetes/inventory.hpp"

#include <fmt/format.h>

#include <utility>

#include "common/base/text.hpp"

namespace fedsched::kubernetes {

void Inventory::put_node(const std::string& uid, Node node) {
  const std::string name = node.group.name;
  if (node.group.capacity.cpu == 0) {  // it has not reported yet
    remove_node(uid);
    return;
  }
  node.group.labels[kNameLabel] = name;
  node.group.labels[kNamespaceLabel] = namespace_;
  KnownNode& known = nodes_[name];
  if (known.node.group != node.group || known.node.unavailable_reason != node.unavailable_reason)
    changed_.insert(name);
  known = {uid, node, known.reported && known.node.group == node.group};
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
  if (pod.node.empty() || pod.ended()) {
    remove_pod(pod.uid);
    return;
  }
  const Charge own{pod.request, is_run ? Occupancy() : Occupancy{pod.request, 1}};
  const auto before = pods_.find(pod.uid);
  if (before != pods_.end() && before->second.second.others == own.others &&
      before->second.second.request == own.request)
    return;
  remove_pod(pod.uid);
  pods_[pod.uid] = {pod.node, own};
  charge(pod.node, own, 1);
}

void Inventory::remove_pod(const std::string& uid) {
  if (const auto pod = pods_.extract(uid)) charge(pod.mapped().first, pod.mapped().second, -1);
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
  for (const auto& [name, known] : nodes_) changed_.insert(name);
}

Occupancy Inventory::others_on(const std::string& name) const {
  const auto known = nodes_.find(name);
  const auto backoff = backoffs_.find(name);
  if (closed_ || known == nodes_.end() || !known->second.reported ||
      !known->second.node.unavailable_reason.empty() ||
      (backoff != backoffs_.end() && backoff->second.active))
    return Occupancy::whole();
  const auto sum = sums_.find(name);
  return sum != sums_.end() ? sum->second.others : Occupancy();
}

ClusterChanges Inventory::changes(Time now) {
  ClusterChanges result;
  for (auto& [name, backoff] : backoffs_) {
    if (now >= backoff.until && std::exchange(backoff.active, false)) changed_.insert(name);
  }
  if (node_list_changed_ && now >= next_list_) {
    node_list_changed_ = false;
    next_list_ = now + kSecond;
    reported_nodes_.clear();
    std::vector<NodeGroup>& groups = result.nodes.emplace();
    for (auto& [name, known] : nodes_) {
      known.reported = true;
      groups.push_back(known.node.group);
      reported_nodes_.emplace_back(name, known.node.group.capacity);
    }
    change_all();
  }
  for (const std::string& name : std::exchange(changed_, {}))
    result.others.emplace_back(name, others_on(name));
  return result;
}

std::string Inventory::describe_unschedulable() const {
  constexpr std::size_t kMostNamed = 3;
  if (nodes_.empty()) return "there is no node";
  std::size_t count = 0;
  std::vector<std::string> named;
  for (const auto& [name, known] : nodes_) {
    if (known.node.unavailable_reason.empty()) continue;
    if (count++ < kMostNamed) named.push_back(fmt::format("{}: {}", name, known.node.unavailable_reason));
  }
  if (count == 0) return {};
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
