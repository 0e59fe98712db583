// `pod_manifest` turns a RunRequest into the JSON that creates the run's pod, from the task's pod template or
// its plain command.
#pragma once

#include "common/kubernetes/objects.hpp"
#include "common/model/federation.hpp"
#include "local/executors/executor.hpp"

namespace fedsched::kubernetes {

/// PodSettings are the same for all of an agent's pods.
struct PodSettings {
  /// The cluster's name in the federation.
  std::string cluster;
  KubernetesCluster kubernetes;
  /// The value of `kOwnerLabel`.
  std::string owner;
};

std::string pod_manifest(const RunRequest& request, const PodSettings& settings);

/// If the run is the first of a gang of several, returns the headless Service that gives its pod the name
/// in FEDSCHED_GANG_ADDRESS. The pod owns the Service, so Kubernetes deletes the two together.
std::optional<std::string> gang_service_manifest(const RunRequest& request, const Pod& pod,
                                                 const std::string& owner);

/// The body of a request to delete this very pod. Without `grace_seconds`, it gets its own grace period.
std::string deletion_options(const Pod& pod, std::optional<std::int64_t> grace_seconds);

}  // namespace fedsched::kubernetes
