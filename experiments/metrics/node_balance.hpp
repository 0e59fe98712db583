#pragma once

#include <span>
#include <vector>

#include "experiments/replay/replay_log.hpp"

namespace fedsched {

/// NodeBalance measures how evenly the nodes are really used. Its members are the terms of DRS's reward; the
/// weights are this project's choice.
struct NodeBalance {
  /// AvgUtil: the mean over the nodes and the six entries of their Usage.
  double utilization = 0;
  /// Imbalance: the standard deviation between the nodes, averaged over the six entries.
  double imbalance = 0;

  [[nodiscard]] double reward() const { return (25 * utilization) - (100 * imbalance); }
};

NodeBalance node_balance_of(std::span<const Usage> nodes);

/// A NodeBalanceMeter averages the NodeBalance over a replay that logs node samples.
class NodeBalanceMeter {
 public:
  explicit NodeBalanceMeter(const Federation& federation);

  void add(const ReplayLog& log);
  /// Call it once the log has ended.
  [[nodiscard]] NodeBalance mean(double makespan) const;

 private:
  /// For each cluster, the position of its first node in `nodes_`.
  std::vector<std::size_t> first_;
  std::vector<Usage> nodes_;
  Time time_ = 0;
  NodeBalance sum_;
};

}  // namespace fedsched
