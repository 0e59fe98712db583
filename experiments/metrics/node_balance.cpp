#include "experiments/metrics/node_balance.hpp"

namespace fedsched {

NodeBalanceMeter::NodeBalanceMeter(const Federation& federation) {
  for (const Cluster& cluster : federation.clusters) {
    first_.push_back(nodes_.size());
    nodes_.resize(nodes_.size() + cluster.node_count());
  }
}

void NodeBalanceMeter::add(const ReplayLog& log) {
  for (const NodeSample& sample : log.extra.nodes) {
    if (sample.time > time_) {
      const NodeBalance balance = UsageSums(nodes_).balance();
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
