#include "local/nodes/monitor.hpp"

#include <algorithm>

namespace fedsched {

Monitor::Monitor(const Cluster& cluster) : readings_(cluster.node_count()) {
  for (const NodeGroup& group : cluster.groups)
    limits_.insert(limits_.end(), static_cast<std::size_t>(group.count), group.rates);
}

void Monitor::record(Time now, NodeId node, const Usage& usage) {
  std::vector<Reading>& readings = readings_[node];
  // Of the readings between two samples only the last is ever seen, so a node keeps a handful.
  const Time sample = (now + kSecond - 1) / kSecond * kSecond;
  if (!readings.empty() && readings.back().time == sample) readings.pop_back();
  readings.push_back({sample, usage});
  while (readings.size() > 1 && readings[1].time <= now - (kWindowSeconds * kSecond))
    readings.erase(readings.begin());
}

Usage Monitor::mean(Time now, NodeId node) const {
  const std::vector<Reading>& readings = readings_[node];
  Usage sum{};
  for (int back = 0; back < kWindowSeconds; ++back) {
    const auto after =
        std::ranges::upper_bound(readings, ((now / kSecond) - back) * kSecond, {}, &Reading::time);
    if (after == readings.begin()) break;
    for (std::size_t i = 0; i < kUsageCount; ++i) sum[i] += std::prev(after)->usage[i];
  }
  for (double& share : sum) share /= kWindowSeconds;
  return sum;
}

double Monitor::network() const {
  double in = 0;
  double out = 0;
  for (const std::vector<Reading>& readings : readings_) {
    if (readings.empty()) continue;
    in += readings.back().usage[2];
    out += readings.back().usage[3];
  }
  return std::max(in, out) / static_cast<double>(std::max<std::size_t>(size(), 1));
}

}  // namespace fedsched
