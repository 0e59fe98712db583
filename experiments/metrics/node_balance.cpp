#include "experiments/metrics/node_balance.hpp"

#include <cmath>

namespace fedsched {

NodeBalance node_balance_of(std::span<const Usage> nodes) {
  const auto count = static_cast<double>(nodes.size());
  NodeBalance result;
  for (std::size_t figure = 0; figure < kUsageCount; ++figure) {
    double mean = 0;
    for (const Usage& node : nodes) mean += node[figure] / count;
    double variance = 0;
    for (const Usage& node : nodes) variance += (node[figure] - mean) * (node[figure] - mean) / count;
    result.utilization += mean / kUsageCount;
    result.imbalance += std::sqrt(variance) / kUsageCount;
  }
  return result;
}

NodeBalanceMeter::NodeBalanceMeter(const Federation& federation) {
  for (const Cluster& cluster : federation.clusters) {
    first_.push_back(nodes_.size());
    nodes_.resize(nodes_.size() + cluster.node_count());
  }
}

void NodeBalanceMeter::add(const ReplayLog& log) {
  for (const NodeSample& sample : log.extra.nodes) {
    if (sample.time > time_) {
      const NodeBalance balance = node_balance_of(nodes_);
      sum_.utilization += balance.utilization * to_seconds(sample.time - time_);
      sum_.imbalance += balance.imbalance * to_seconds(sample.time - time_);
      time_ = sample.time;
    }
    nodes_[first_[sample.cluster] + sample.node] = sample.usage;
  }
}

NodeBalance NodeBalanceMeter::mean(double makespan) const {
  return makespan > 0 ? NodeBalance{sum_.utilization / makespan, sum_.imbalance / makespan} : NodeBalance{};
}

}  // namespace fedsched
