#include "local/nodes/node_balance.hpp"

#include <algorithm>
#include <cmath>

namespace fedsched {

UsageSums::UsageSums(std::span<const Usage> nodes) : nodes_(static_cast<double>(nodes.size())) {
  for (const Usage& node : nodes) add(node, 1);
}

void UsageSums::add(const Usage& node, double times) {
  for (std::size_t i = 0; i < kUsageCount; ++i) {
    sums_[i] += times * node[i];
    squares_[i] += times * node[i] * node[i];
  }
}

UsageSums UsageSums::with_change(const Usage& before, const Usage& after) const {
  UsageSums changed = *this;
  changed.add(before, -1);
  changed.add(after, 1);
  return changed;
}

NodeBalance UsageSums::balance() const {
  NodeBalance result;
  for (std::size_t i = 0; i < kUsageCount; ++i) {
    const double mean = sums_[i] / nodes_;
    result.utilization += mean / kUsageCount;
    result.imbalance += std::sqrt(std::max((squares_[i] / nodes_) - (mean * mean), 0.0)) / kUsageCount;
  }
  return result;
}

}  // namespace fedsched
