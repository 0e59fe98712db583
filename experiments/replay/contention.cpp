#include "experiments/replay/contention.hpp"

#include <algorithm>
#include <cmath>

namespace fedsched {

Contention::Contention(const Cluster& cluster) : launches_on_node_(cluster.node_count()) {
  for (const NodeGroup& group : cluster.groups)
    capacities_.insert(capacities_.end(), static_cast<std::size_t>(group.count), group.capacity);
}

void Contention::start(Time now, LaunchId id, const Launch& launch, Time duration) {
  const Entry& entry =
      entries_[id] = {{launch, now}, launch.spec->demand, launch.spec->rates, started_++, now + duration};
  ends_[{entry.end, entry.sequence}] = id;
  for (const Slot& slot : launch.slots) {
    launches_on_node_[slot.node][id] += slot.count;
    touched_.insert(slot.node);
  }
}

Contention::Active Contention::remove(LaunchId id) {
  Entry entry = std::move(entries_.extract(id).mapped());
  ends_.erase({entry.end, entry.sequence});
  for (const Slot& slot : entry.active.launch.slots) {
    launches_on_node_[slot.node].erase(id);
    touched_.insert(slot.node);
  }
  return std::move(entry.active);
}

void Contention::measure(Time now, Monitor& monitor) {
  changed_.clear();
  for (const NodeId node : touched_) {
    changed_.emplace_back(node, share_rates(now, node, monitor.limits(node)));
    monitor.record(now, node, changed_.back().second);
  }
  touched_.clear();
}

Usage Contention::share_rates(Time now, NodeId node, const Rates& limits) {
  const auto share_of = [&](const Entry& entry, std::int32_t count, std::size_t rate) {
    return limits[rate] > 0
               ? count * static_cast<double>(entry.rates[rate]) / static_cast<double>(limits[rate])
               : 0;
  };
  std::array<double, kRateCount> wanted{};
  for (const auto& [id, count] : launches_on_node_[node]) {
    for (std::size_t r = 0; r < kRateCount; ++r) wanted[r] += share_of(entries_.at(id), count, r);
  }
  Usage served{};
  for (const auto& [id, count] : launches_on_node_[node]) {
    const Entry& entry = entries_.at(id);
    double slowdown = 1;
    for (std::size_t r = 0; r < kRateCount; ++r) {
      if (entry.rates[r] > 0) slowdown = std::max(slowdown, wanted[r]);
    }
    set_speed(now, id, 1 / slowdown);
    const Amounts reserved = shares(entry.demand * count, capacities_[node]);
    served[0] += reserved[0] / slowdown;
    served[1] += reserved[1];
    for (std::size_t r = 0; r < kRateCount; ++r) served[2 + r] += share_of(entry, count, r) / slowdown;
  }
  return served;
}

void Contention::set_speed(Time now, LaunchId id, double speed) {
  Entry& entry = entries_.at(id);
  if (speed == entry.speed) return;
  ends_.erase({entry.end, entry.sequence});
  constexpr double kLongest = 0x1p62;  // the replay then stops with an error
  entry.end =
      now + std::llround(std::min(static_cast<double>(entry.end - now) * entry.speed / speed, kLongest));
  entry.speed = speed;
  ends_[{entry.end, entry.sequence}] = id;
}

}  // namespace fedsched
