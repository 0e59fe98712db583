#pragma once

#include "common/model/federation.hpp"
#include "local/executors/executor.hpp"

namespace fedsched::kubernetes {

/// What is the same for all of an agent's pods.
struct PodSettings {
  /// Its name in the federation.
  std::string cluster;
  KubernetesCluster kubernetes;
  /// The value of `kOwnerLabel`.
  std::string owner;
};

/// The JSON that creates a run's pod.
std::string pod_manifest(const RunRequest& request, const PodSettings& settings);

}  // namespace fedsched::kubernetes
