#pragma once

#include <algorithm>
#include <vector>

#include "local/nodes/monitor.hpp"

namespace fedsched {

/// A NodeUsage sums what instances use of each node, in milli-cores, bytes and bytes a second, and records
/// the sums in a Monitor as fractions of each node's capacity.
class NodeUsage {
 public:
  explicit NodeUsage(const Cluster& cluster) {
    for (const NodeGroup& group : cluster.groups)
      limits_.insert(limits_.end(), static_cast<std::size_t>(group.count),
                     figures_of(group.capacity, group.rates));
    sums_.resize(limits_.size());
  }

  static Usage figures_of(const Resources& amounts, const Rates& rates) {
    Usage figures = {static_cast<double>(amounts.cpu), static_cast<double>(amounts.memory)};
    std::ranges::transform(rates, figures.begin() + 2,
                           [](std::int64_t rate) { return static_cast<double>(rate); });
    return figures;
  }

  void add(NodeId node, const Usage& figures) {
    std::ranges::transform(sums_[node], figures, sums_[node].begin(), std::plus<>());
  }

  /// Records the sums, and resets them to zero.
  void record(Time now, Monitor& monitor) {
    for (NodeId node = 0; node < sums_.size(); ++node) {
      std::ranges::transform(sums_[node], limits_[node], sums_[node].begin(), [](double sum, double limit) {
        return limit > 0 ? std::min(sum / limit, 1.0) : 0;
      });
      monitor.record(now, node, sums_[node]);
      sums_[node] = {};
    }
  }

 private:
  std::vector<Usage> limits_;
  std::vector<Usage> sums_;
};

}  // namespace fedsched
