#pragma once

#include <set>
#include <unordered_map>

#include "common/kubernetes/objects.hpp"
#include "local/executors/executor.hpp"
#include "local/executors/kubernetes/node_pools.hpp"

namespace fedsched::kubernetes {

/// An Inventory tracks a Kubernetes cluster's nodes and what pods request of them, as the watches report it.
/// From it the agent learns how much room other workloads leave.
class Inventory {
 public:
  /// The settings must outlive it.
  explicit Inventory(const KubernetesCluster& settings);

  void put_node(Time now, const std::string& uid, const Node& node);
  void remove_node(const std::string& uid);
  [[nodiscard]] bool has_node(const std::string& name) const { return nodes_.contains(name); }

  /// Counts a pod against its node, in place of what the pod counted before. A pod that `is_run` is not
  /// counted among the others, since the agent itself reserves its room. A pod for which the cluster's
  /// scheduler is preempting others counts against the node that it is to get.
  void put_pod(const Pod& pod, bool is_run);
  void remove_pod(const std::string& uid);

  /// Gives a node that has refused a pod no more for a while. The pause doubles with each refusal, up to a
  /// minute.
  void back_off_from(Time now, const std::string& node);
  /// Whether the node takes pods, and has room for one more now.
  [[nodiscard]] bool has_room(const std::string& node, const Resources& demand) const;
  /// Whether any pod's required anti-affinity may keep a pod with these labels off some nodes.
  [[nodiscard]] bool repels(const std::string& kube_namespace, const Labels& labels) const;
  /// The least of the nodes' UIDs, by which agents that see the same nodes can be told; empty without nodes.
  [[nodiscard]] std::string site() const;

  [[nodiscard]] const NodePools& pools() const { return pools_; }
  /// The real nodes that `changes` last listed as elastic.
  [[nodiscard]] const std::set<std::string>& elastic_nodes() const { return elastic_nodes_; }
  void close_pool(Time now, const NodeGroup& pool);

  /// While the cluster is closed, no node takes anything.
  void set_closed(bool closed);

  /// Returns what has changed since the last call. The nodes are listed anew at most once a second, since the
  /// agent must then start afresh.
  ClusterChanges changes(Time now);
  /// Such as "2 of 9 nodes take no pods (a: cordoned, b: not ready)"; empty if all do.
  [[nodiscard]] std::string describe_unschedulable() const;
  /// Records the usage of the nodes that `changes` last listed. A node without a reading counts as using what
  /// its pods ask for.
  void measure(Time now, const std::map<std::string, Resources>& readings, Monitor& monitor) const;

 private:
  struct KnownNode {
    std::string uid;
    Node node;
    /// Whether `changes` last listed the node as it is now.
    bool reported = false;
    /// Whether it has ever taken pods.
    bool was_available = false;
  };
  struct Charge {
    Resources request;
    Occupancy others;
  };
  struct Backoff {
    Time until = 0;
    Time length = 0;
    bool active = false;
  };

  void charge(const std::string& node, const Charge& change, std::int32_t sign);
  [[nodiscard]] Occupancy others_on(const std::string& name) const;
  void change_all();
  std::vector<NodeGroup> list_nodes();

  /// The value of `kNamespaceLabel`.
  std::string namespaces_;
  NodePools pools_;
  std::map<std::string, KnownNode> nodes_;
  /// Node names by UID.
  std::unordered_map<std::string, std::string> node_names_;
  /// Each pod's node and charge, by the pod's UID.
  std::unordered_map<std::string, std::pair<std::string, Charge>> pods_;
  /// The sum of the charges by node name, also for nodes that are not known.
  std::unordered_map<std::string, Charge> sums_;
  /// The terms of the pods that have any, by the pod's UID.
  std::unordered_map<std::string, std::vector<AntiAffinityTerm>> anti_affinities_;
  std::map<std::string, Backoff> backoffs_;
  bool closed_ = true;

  std::set<std::string> changed_;
  bool node_list_changed_ = true;
  Time next_list_ = 0;
  std::set<std::string> elastic_nodes_;
  /// With the placeholders.
  std::vector<std::pair<std::string, Resources>> reported_nodes_;
};

}  // namespace fedsched::kubernetes
