#pragma once

#include <cstdint>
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

struct Power {
  double idle_watts = 0;
  double busy_watts = 0;
  /// From being woken until it takes work.
  Time boot_delay = 0;
};

/// Identical nodes, named NAME-0, NAME-1 and so on.
struct NodeGroup {
  std::string name;
  std::int32_t count = 1;
  Resources capacity;
  Rates rates = {};
  /// If not given, `power` assumes usual ones.
  std::optional<double> idle_watts = std::nullopt;
  std::optional<double> busy_watts = std::nullopt;
  std::optional<Time> boot_delay = std::nullopt;
  Labels labels = {};
  /// The most instances that one node runs at once.
  std::int32_t max_instances = kAnyNumber;
  /// It is one node, named just NAME.
  bool is_one_node = false;

  [[nodiscard]] Power power() const;
  friend bool operator==(const NodeGroup&, const NodeGroup&) = default;
};

/// How to reach a Kubernetes cluster, and how to use it.
struct KubernetesCluster {
  /// In place of a kubeconfig: the service account of the agent's own pod.
  static constexpr const char* kInCluster = "in-cluster";

  // Where these are empty, they are what kubectl would take.
  std::string kubeconfig;
  std::string context;
  std::string space;
  /// For jobs that name none.
  std::string image;
  /// Whether its own scheduler picks the nodes.
  bool places_itself = false;
  /// How long a pod may take to be created, and then to start.
  Time start_timeout = 900 * kSecond;

  friend bool operator==(const KubernetesCluster&, const KubernetesCluster&) = default;
};

struct Cluster {
  std::string name;
  std::vector<NodeGroup> groups;
  /// If so, its nodes are known only to its live local agent.
  std::optional<KubernetesCluster> kubernetes = std::nullopt;

  [[nodiscard]] Resources capacity() const;
  [[nodiscard]] std::size_t node_count() const;
  /// The most of each resource that any node has.
  [[nodiscard]] Resources largest_node() const;
  [[nodiscard]] std::vector<std::string> node_names() const;
  friend bool operator==(const Cluster&, const Cluster&) = default;
};

struct Federation {
  std::vector<Cluster> clusters;
  Rules rules = {};

  [[nodiscard]] Resources capacity() const;
  [[nodiscard]] std::size_t node_count() const;
  friend bool operator==(const Federation&, const Federation&) = default;
};

/// "3 clusters, 24 nodes, 1,536 cores, 6,144 GiB".
std::string describe(const Federation& federation);

}  // namespace fedsched
