// `pod_manifest` turns a RunRequest into the JSON that creates the run's pod, from the task's pod template or
// its plain command.
#pragma once

#include "common/kubernetes/objects.hpp"
#include "common/kubernetes/pod_needs.hpp"
#include "common/model/federation.hpp"
#include "local/executors/executor.hpp"
#include "transport/kubernetes/api.hpp"

namespace fedsched::kubernetes {

/// PodSettings are the same for all of an agent's pods.
struct PodSettings {
  /// The cluster's name in the federation.
  std::string cluster;
  /// Its `kube_namespace` is filled in, and its `namespaces` has that too.
  KubernetesCluster kubernetes;
  /// The value of `kOwnerLabel`.
  std::string owner;
};

/// A PodPlan is what the executor has settled about one run's pod.
struct PodPlan {
  RunRequest request;
  std::string kube_namespace;
  std::string name;
  /// The namespace owns the pod, since `kubectl drain` refuses one that nothing owns. Empty if the agent may
  /// not read the namespace.
  std::string namespace_uid = {};
  /// Whether the cluster's own scheduler picks the node.
  bool is_unbound = false;
  /// For a run on a node that an autoscaler has yet to add: that node's group.
  const NodeGroup* pool = nullptr;
  /// False once the cluster has turned out to lack the class.
  bool has_priority_class = true;
};

/// The labels of a run's pod, as far as all pods of its task have them.
Labels labels_of(const RunRequest& request, const PodNeeds& needs, const std::string& owner);

/// Empty if the task's pods have none.
std::string subdomain_of(const TaskProgram& program);

std::string pod_manifest(const PodPlan& plan, const PodSettings& settings);

/// Returns the requests for the headless Services that give a new pod its DNS names: the one in
/// FEDSCHED_GANG_ADDRESS, and that of its `subdomain`. Pods own them, so Kubernetes deletes them in the end.
std::vector<ClientRequest> service_requests(const RunRequest& request, const Pod& pod,
                                            const std::string& owner);

/// The body of a request to delete this very pod. Without `grace_seconds`, it gets its own grace period.
std::string deletion_options(const Pod& pod, std::optional<std::int64_t> grace_seconds);

}  // namespace fedsched::kubernetes
