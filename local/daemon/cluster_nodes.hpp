#pragma once

#include <set>

#include "local/executors/executor.hpp"
#include "local/local_agent.hpp"

namespace fedsched {

/// ClusterNodes turns the nodes that a live cluster really has into the Cluster that its LocalAgent is built
/// with. A Kubernetes cluster's nodes come, go and shrink, and other schedulers use them too; the nodes of
/// any other cluster never change. Only the local daemon's loop thread may call it.
class ClusterNodes {
 public:
  /// The load on each node, by the node's name.
  using Loads = std::map<std::string, Occupancy>;

  explicit ClusterNodes(Cluster listed);

  /// The nodes as the federation file declares them, or as Kubernetes last listed them.
  [[nodiscard]] const Cluster& listed() const { return listed_; }
  /// The listed nodes with padding: a node that has shrunk or gone stays large enough for the runs that it
  /// still has, and takes no more.
  [[nodiscard]] const Cluster& cluster() const { return cluster_; }
  [[nodiscard]] bool is_padded() const { return !padded_.empty(); }
  [[nodiscard]] bool can_change() const { return listed_.kubernetes.has_value(); }
  [[nodiscard]] const std::string& name(NodeId node) const { return names_[node]; }
  /// What so much of a node costs for each hour.
  [[nodiscard]] double price(NodeId node, const Resources& demand) const;
  /// Finds a node by name. Returns nothing in a cluster whose nodes cannot change.
  [[nodiscard]] std::optional<NodeId> find(const std::string& name) const;

  /// Takes in the new list of nodes and other schedulers' loads.
  void apply(ClusterChanges changes);
  /// Recomputes `cluster` from the listed nodes and the load of our own runs. Returns whether it has changed,
  /// in which case the agent must be rebuilt.
  bool fit(const Loads& runs);
  /// Sets the load of the runs that the agent has on the wrong node. On the node that they are really on,
  /// they count as another scheduler's.
  void set_misplaced(Loads misplaced);

  /// Tells the agent about each node whose occupancy by others may have changed. Returns whether there was
  /// any.
  bool sync_occupancy(LocalAgent& agent);
  /// Tells a new agent about every node. Such an agent has no misplaced runs.
  void sync_all_occupancy(LocalAgent& agent);

 private:
  [[nodiscard]] Occupancy occupancy(const std::string& node) const;

  Cluster listed_;
  Cluster cluster_;
  std::vector<std::string> names_;
  std::map<std::string, NodeId> ids_;
  std::set<std::string> padded_;
  Loads others_;
  Loads misplaced_;
  /// The nodes for the next `sync_occupancy`.
  std::set<std::string> changed_;
};

}  // namespace fedsched
