#pragma once

#include <set>
#include <unordered_map>

#include "common/kubernetes/objects.hpp"
#include "local/executors/executor.hpp"

namespace fedsched::kubernetes {

/// A cluster's nodes, and what pods have of them, as its watches tell.
class Inventory {
 public:
  /// `space` is where the agent's pods run.
  explicit Inventory(std::string space) : namespace_(std::move(space)) {}

  void put_node(const std::string& uid, Node node);
  void remove_node(const std::string& uid);
  [[nodiscard]] bool has_node(const std::string& name) const { return nodes_.contains(name); }

  /// Counts a pod against its node, in place of what it counted before. The agent itself reserves room
  /// for one that `is_run`.
  void put_pod(const Pod& pod, bool is_run);
  void remove_pod(const std::string& uid);

  /// The node has refused a pod, so it gets none for a while: the longer, the more often that has just
  /// happened.
  void back_off_from(Time now, const std::string& node);
  /// While the cluster is closed, no node takes anything.
  void set_closed(bool closed);

  /// What has changed. It lists the nodes anew at most once a second, since the agent must then start afresh.
  ClusterChanges changes(Time now);
  /// Such as "2 of 9 nodes take no pods (a: cordoned, b: not ready)"; empty if all do.
  [[nodiscard]] std::string describe_unschedulable() const;
  /// Of the nodes last surveyed. Those without a reading count as using what their pods ask for.
  void measure(Time now, const std::map<std::string, Resources>& readings, Monitor& monitor) const;

 private:
  struct KnownNode {
    std::string uid;
    Node node;
    /// Whether the last list had it as it is now.
    bool reported = false;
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

  std::string namespace_;
  std::map<std::string, KnownNode> nodes_;
  std::unordered_map<std::string, std::string> node_names_;
  /// By UID, with the node.
  std::unordered_map<std::string, std::pair<std::string, Charge>> pods_;
  /// By node, whether or not that is known.
  std::unordered_map<std::string, Charge> sums_;
  std::map<std::string, Backoff> backoffs_;
  bool closed_ = true;

  std::set<std::string> changed_;
  bool node_list_changed_ = true;
  Time next_list_ = 0;
  std::vector<std::pair<std::string, Resources>> reported_nodes_;
};

}  // namespace fedsched::kubernetes
