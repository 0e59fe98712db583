#pragma once

#include <map>
#include <string>
#include <vector>

#include "experiments/replay/replay_log.hpp"
#include "traces/workload.hpp"

namespace fedsched {

/// Costs say how long a replay's nodes were on, and what that came to.
struct Costs {
  struct Share {
    double node_hours = 0;
    double cost = 0;
  };

  Share total;
  /// The part of the total that is for elastic nodes.
  Share elastic;
  std::vector<Share> by_cluster;
  /// These add up to the total cost. Empty without prices.
  std::map<std::string, double> by_queue;
  /// The capacity of the elastic nodes that were off, averaged over time, in all and by cluster.
  Amounts capacity_off;
  std::vector<Amounts> capacity_off_by_cluster;
};

/// A CostMeter computes a replay's Costs from its log.
///
/// A node is paid for while it is on, even if it is booting or idle. What a group's fixed nodes cost, and
/// what its elastic ones do, is divided among the queues by the dominant share of a node that each used
/// there. What no queue used is divided like the rest.
class CostMeter {
 public:
  /// The workload must outlive the meter.
  CostMeter(const Workload& workload, const Federation& federation);

  void add(const ReplayLog& log);
  /// From the first submission, `start`, to the last `end`. Call it once the log has ended.
  [[nodiscard]] Costs costs(Time start, Time end) const;

 private:
  /// The fixed nodes of a group, or its elastic ones.
  struct Pool {
    ClusterId cluster = 0;
    Resources capacity;
    double price = 0;
    std::int32_t count = 0;
    bool is_elastic = false;
    /// In node-seconds.
    std::map<std::string, double> use_by_queue = {};
  };

  void divide_among_queues(const std::vector<double>& pool_costs, Costs& costs) const;

  const Workload& workload_;
  bool has_prices_;
  std::vector<Pool> pools_;
  /// Positions in `pools_`, by cluster and then by node.
  std::vector<std::vector<std::uint32_t>> pool_of_;
  std::vector<PowerSample> switches_;
};

}  // namespace fedsched
