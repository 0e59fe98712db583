#pragma once

#include <span>

#include "common/model/rates.hpp"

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

/// UsageSums hold the sums over the nodes that a NodeBalance follows from, so that the effect of changing one
/// node takes constant time.
class UsageSums {
 public:
  explicit UsageSums(std::span<const Usage> nodes);

  /// The sums if one node used `after` and not `before`.
  [[nodiscard]] UsageSums with_change(const Usage& before, const Usage& after) const;
  [[nodiscard]] NodeBalance balance() const;

 private:
  void add(const Usage& node, double times);

  double nodes_;
  Usage sums_{};
  Usage squares_{};
};

}  // namespace fedsched
