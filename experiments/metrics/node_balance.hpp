#pragma once

#include <span>
#include <vector>

#include "experiments/replay/replay_log.hpp"

namespace fedsched {

/// The terms of DRS's reward, on what is served. The weights are this project's choice.
struct NodeBalance {
  /// AvgUtil: the mean over the nodes and their six figures.
  double utilization = 0;
  /// Imbalance: the mean, over the six figures, of the standard deviation between the nodes.
  double imbalance = 0;

  [[nodiscard]] double reward() const { return (25 * utilization) - (100 * imbalance); }
};

NodeBalance node_balance_of(std::span<const Usage> nodes);

/// Averages that over a replay with node samples.
class NodeBalanceMeter {
 public:
  explicit NodeBalanceMeter(const Federation& federation);

  void add(const ReplayLog& log);
  /// Once the log has ended.
  [[nodiscard]] NodeBalance mean(double makespan) const;

 private:
  /// By cluster: where its nodes begin.
  std::vector<std::size_t> first_;
  std::vector<Usage> nodes_;
  Time time_ = 0;
  NodeBalance sum_;
};

}  // namespace fedsched
