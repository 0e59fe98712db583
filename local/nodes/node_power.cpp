#include "local/nodes/node_power.hpp"

#include <algorithm>

#include "common/scheduling/pools.hpp"

namespace fedsched {

NodePower::NodePower(const Cluster& cluster, NodePool& nodes) : nodes_(nodes) {
  NodeId first = 0;
  for (const NodeGroup& group : cluster.groups) {
    const std::int32_t fixed = group.fixed_count();
    groups_.push_back({first, first + static_cast<NodeId>(fixed), group.power(), fixed, {}});
    first += static_cast<NodeId>(group.count);
  }
}

void NodePower::wake(Time now, std::int64_t nodes, const std::function<bool(const Resources&)>& is_wanted,
                     std::vector<PowerChange>& power_changes) {
  for (const bool wanted : {true, false}) {
    for (Group& group : groups_) {
      if (group.parked.empty() || is_wanted(nodes_.capacity(group.first)) != wanted) continue;
      for (; nodes > 0 && !group.parked.empty(); --nodes) wake_one(now, group, power_changes);
    }
  }
}

void NodePower::wake_one(Time now, Group& group, std::vector<PowerChange>& power_changes) {
  const NodeId node = group.parked.extract(group.parked.begin()).value();
  booting_.emplace(now + group.power.boot_delay, node);
  power_changes.push_back({node, false});
}

// How a gang of several tasks will be packed is not known, so each of its instances may need a node.
void NodePower::wake_for_gang(Time now, const Unit& gang, std::vector<PowerChange>& power_changes) {
  std::int64_t left = gang.instances();
  for (Group& group : groups_) {
    if (left <= 0) return;
    if (!suits(nodes_.kinds()[nodes_.kind_of(group.first)], gang)) continue;
    const std::int64_t each =
        gang.has_several_tasks() ? 1 : nodes_.count_when_empty(group.first, gang.task().demand, left);
    if (each == 0) continue;
    const std::int64_t size = group.end - group.first;
    const std::int64_t needed = std::min(size, (left + each - 1) / each);
    if (!gang.has_several_tasks()) left -= needed * each;
    group.floor = std::max(group.floor, needed);
    while (size - std::ssize(group.parked) < needed) wake_one(now, group, power_changes);
  }
}

void NodePower::forget_gangs() {
  for (Group& group : groups_) group.floor = 1;
}

void NodePower::park(std::int64_t nodes, std::vector<PowerChange>& power_changes) {
  for (std::size_t i = groups_.size(); i-- > 0;) {
    Group& group = groups_[i];
    for (NodeId node = group.end; nodes > 0 && group.awake > group.floor && node-- > group.first;) {
      if (!is_empty(node)) continue;
      nodes_.close(node);
      group.parked.insert(node);
      --group.awake;
      --nodes;
      power_changes.push_back({node, true});
    }
  }
}

void NodePower::advance(Time now) {
  while (next_boot() <= now) {
    const NodeId node = booting_.extract(booting_.begin()).value().second;
    nodes_.open(node);
    ++std::ranges::upper_bound(groups_, node, {}, &Group::end)->awake;
  }
}

PowerState NodePower::state() const {
  PowerState state;
  for (const Group& group : groups_) {
    const std::int64_t parked = std::ssize(group.parked);
    std::int64_t empty = 0;
    for (NodeId node = group.first; node < group.end; ++node) empty += is_empty(node) ? 1 : 0;
    state.parked += nodes_.capacity(group.first) * parked;
    state.parked_nodes += parked;
    state.spare_nodes += std::clamp<std::int64_t>(group.awake - group.floor, 0, empty);
    state.idle_watts += group.power.idle_watts * static_cast<double>(group.end - group.first - parked);
  }
  return state;
}

}  // namespace fedsched
