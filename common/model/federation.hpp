// A Federation describes the machines: its clusters, each made of groups of identical nodes, and the rules
// that hold across them. It is plain data, read from a federation file or a trace's machine table.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/base/time.hpp"
#include "common/model/labels.hpp"
#include "common/model/rates.hpp"
#include "common/model/resources.hpp"
#include "common/model/rules.hpp"

namespace fedsched {

/// A cluster's position in its federation.
using ClusterId = std::uint32_t;
/// A node's position in its cluster, counting through the groups.
using NodeId = std::uint32_t;

inline constexpr std::int64_t kMaxClusters = 10'000;
inline constexpr std::int64_t kMaxNodes = 1'000'000;

/// An elastic node stops once it has been idle for this long, unless its group says otherwise.
inline constexpr Time kDefaultIdleTimeout = 60 * kSecond;

/// A node's power model, for energy figures, elastic nodes and controllers that park (power down) idle nodes.
struct Power {
  double idle_watts = 0;
  double busy_watts = 0;
  /// How long a parked node takes from being woken until it accepts work.
  Time boot_delay = 0;
};

/// A NodeGroup is `count` identical nodes, named NAME-0, NAME-1 and so on.
struct NodeGroup {
  std::string name;
  std::int32_t count = 1;
  /// The capacity of each node.
  Resources capacity;
  Rates rates = {};
  /// `power()` assumes typical values for any of these three that is not given.
  std::optional<double> idle_watts = std::nullopt;
  std::optional<double> busy_watts = std::nullopt;
  std::optional<Time> boot_delay = std::nullopt;
  Labels labels = {};
  /// The most instances that one node runs at once.
  std::int32_t max_instances = kAnyNumber;
  /// Whether the group is a single node that is named just NAME, without a number.
  bool is_one_node = false;
  /// What one node costs for each hour that it is on.
  std::optional<double> price = std::nullopt;
  /// If set, only the first so many nodes are fixed, and the rest are elastic; see elastic.hpp.
  std::optional<std::int32_t> min_count = std::nullopt;
  Time idle_timeout = kDefaultIdleTimeout;

  [[nodiscard]] std::int32_t fixed_count() const { return min_count.value_or(count); }
  [[nodiscard]] Power power() const;
  friend bool operator==(const NodeGroup&, const NodeGroup&) = default;
};

/// A KubernetesCluster says how to reach a cluster's API server, and how to run pods there.
struct KubernetesCluster {
  /// This value of `kubeconfig` selects the service account of the agent's own pod.
  static constexpr const char* kInCluster = "in-cluster";

  // Where one of these three is empty, kubectl's default applies. `kube_namespace` is the namespace.
  std::string kubeconfig;
  std::string context;
  std::string kube_namespace;
  /// The container image for jobs that name none.
  std::string image;
  /// Whether the cluster's own scheduler picks the nodes, instead of the local agent.
  bool places_itself = false;
  /// How long a pod may take to be created, and then to start.
  Time start_timeout = 900 * kSecond;
  /// The namespaces that it serves for jobs that name one, besides its own.
  std::vector<std::string> namespaces = {};
  /// The node groups that have a price, or that an autoscaler grows. A node belongs to the first group whose
  /// labels it has.
  std::vector<NodeGroup> pools = {};

  friend bool operator==(const KubernetesCluster&, const KubernetesCluster&) = default;
};

/// A Cluster is the set of nodes that one local agent schedules.
struct Cluster {
  std::string name;
  std::vector<NodeGroup> groups;
  /// Set for a Kubernetes cluster, whose nodes only its live local agent knows.
  std::optional<KubernetesCluster> kubernetes = std::nullopt;

  [[nodiscard]] Resources capacity() const;
  [[nodiscard]] std::size_t node_count() const;
  /// The most of each resource that any node has.
  [[nodiscard]] Resources largest_node() const;
  [[nodiscard]] std::vector<std::string> node_names() const;
  friend bool operator==(const Cluster&, const Cluster&) = default;
};

/// The hub is a Kubernetes cluster whose Job objects the global agent takes as submissions.
struct HubSettings {
  // These two are as in a KubernetesCluster.
  std::string kubeconfig;
  std::string context;
  /// The queue for the Jobs of each namespace.
  std::map<std::string, std::string> queues;

  friend bool operator==(const HubSettings&, const HubSettings&) = default;
};

struct Federation {
  std::vector<Cluster> clusters;
  Rules rules = {};
  std::optional<HubSettings> hub = std::nullopt;

  [[nodiscard]] Resources capacity() const;
  [[nodiscard]] std::size_t node_count() const;
  [[nodiscard]] bool has_prices() const;
  [[nodiscard]] bool has_elastic_nodes() const;
  friend bool operator==(const Federation&, const Federation&) = default;
};

/// Every node has scratch space, whether or not it says how much.
inline constexpr const char* kEphemeralStorage = "ephemeral-storage";
/// A node that states no ephemeral storage sets no limit on it, and counts as having this much.
inline constexpr std::int64_t kAmpleStorage = std::int64_t{1} << 48;
Cluster with_ample_storage(Cluster cluster);

/// Returns a line such as "3 clusters, 24 nodes, 1,536 cores, 6,144 GiB".
std::string describe(const Federation& federation);

}  // namespace fedsched
