// `pod_manifest` turns a RunRequest into the JSON that creates the run's pod, from the task's pod template or
// its plain command.
#pragma once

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

}  // namespace fedsched::kubernetes
