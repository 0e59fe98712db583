#pragma once

#include <vector>

#include "experiments/replay/replay_log.hpp"
#include "local/nodes/node_balance.hpp"

namespace fedsched {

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
