#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/model/federation.hpp"

namespace fedsched::kubernetes {

/// NodePools matches a Kubernetes cluster's real nodes with the groups that the federation file declares.
///
/// For each node that an elastic group still lacks, the agent gets a *placeholder*, which looks like a
/// replay's elastic node that is off. A run on a placeholder becomes an unbound pod, to which an autoscaler
/// reacts.
class NodePools {
 public:
  /// The groups must outlive it.
  explicit NodePools(const std::vector<NodeGroup>& pools) : pools_(pools) {}

  /// Gives the real nodes their groups' prices, marks those beyond a `min_count` as elastic, and appends the
  /// placeholders.
  void complete(std::vector<NodeGroup>& nodes) const;

  /// Returns the group of a real node, or null.
  [[nodiscard]] const NodeGroup* pool_of(const NodeGroup& node) const;
  /// Returns the group of the placeholder with this name, or null for any other name.
  [[nodiscard]] const NodeGroup* placeholder_pool(const std::string& name) const;

  /// Notes that no node has come, so that the group's placeholders take nothing for a while.
  void close(Time now, const NodeGroup& pool);
  [[nodiscard]] bool is_closed(const NodeGroup& pool) const { return closed_until_.contains(pool.name); }
  /// Opens the groups whose time has come, and returns whether there were any.
  bool reopen(Time now);
  /// Such as "no node came for group 'gpu'"; empty if no group is closed.
  [[nodiscard]] std::string describe_closed() const;

 private:
  const std::vector<NodeGroup>& pools_;
  std::map<std::string, Time> closed_until_;
};

}  // namespace fedsched::kubernetes
