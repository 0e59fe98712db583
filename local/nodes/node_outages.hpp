#pragma once

#include <span>
#include <vector>

#include "common/base/error.hpp"
#include "local/nodes/node_pool.hpp"

namespace fedsched {

/// NodeOutages takes failed nodes out of service and adds up their capacity. Outages may overlap, so a node
/// is back in service only when it has been repaired as often as it has failed.
class NodeOutages {
 public:
  /// `nodes` must outlive this object.
  explicit NodeOutages(NodePool& nodes) : nodes_(nodes), outages_(nodes.size()) {}

  /// Nothing may run on the nodes any more.
  void fail(std::span<const NodeId> nodes) {
    for (const NodeId node : nodes) {
      if (outages_.at(node)++ == 0) capacity_down_ += nodes_.capacity(node);
      nodes_.close(node);
    }
  }

  /// Throws std::logic_error for a node that has not failed.
  void repair(std::span<const NodeId> nodes) {
    for (const NodeId node : nodes) {
      require(outages_.at(node) > 0, "a node fails before it is repaired");
      if (--outages_[node] == 0) capacity_down_ -= nodes_.capacity(node);
      nodes_.open(node);
    }
  }

  [[nodiscard]] const Resources& capacity_down() const { return capacity_down_; }

 private:
  NodePool& nodes_;
  /// How many outages each node is in.
  std::vector<std::int32_t> outages_;
  Resources capacity_down_;
};

}  // namespace fedsched
