#pragma once

#include <set>

#include "local/executors/executor.hpp"
#include "local/local_agent.hpp"

namespace fedsched {

/// A live cluster's nodes as its agent has them. Those of a Kubernetes cluster come and go, and other
/// schedulers use them too; the rest never change.
class ClusterNodes {
 public:
  /// By node.
  using Loads = std::map<std::string, Occupancy>;

  explicit ClusterNodes(Cluster listed);

  /// As they were declared or last surveyed.
  [[nodiscard]] const Cluster& listed() const { return listed_; }
  /// The same, where a node that has shrunk or gone stays large enough for the runs that it still has.
  [[nodiscard]] const Cluster& cluster() const { return cluster_; }
  [[nodiscard]] bool is_padded() const { return !padded_.empty(); }
  [[nodiscard]] bool can_change() const { return listed_.kubernetes.has_value(); }
  [[nodiscard]] const std::string& name(NodeId node) const { return names_[node]; }
  /// Nothing unless it `can_change`.
  [[nodiscard]] std::optional<NodeId> find(const std::string& name) const;

  void take(ClusterChanges changes);
  /// Makes `cluster` of what is listed and the agent's runs. If that changes it, it returns true, and the
  /// agent must be made anew.
  bool fit(const Loads& runs);
  /// The runs that the agent has on other nodes than they are on. They count as others' where they are.
  void set_strays(Loads strays);

  /// Passes on what has changed of the nodes' occupancy, and returns whether anything has.
  bool tell(LocalAgent& agent);
  /// For a new agent.
  void tell_all(LocalAgent& agent);

 private:
  [[nodiscard]] Occupancy occupancy(const std::string& node) const;

  Cluster listed_;
  Cluster cluster_;
  std::vector<std::string> names_;
  std::map<std::string, NodeId> ids_;
  std::set<std::string> padded_;
  Loads others_;
  Loads strays_;
  std::set<std::string> changed_;
};

}  // namespace fedsched
