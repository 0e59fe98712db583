#pragma once

#include "common/federation.hpp"
#include "local/executor.hpp"

namespace fedsched::kubernetes {

/// The JSON that creates a run's pod in a Kubernetes cluster.
std::string pod_manifest(const RunOrder& order, const Cluster& cluster, const std::string& owner);

}  // namespace fedsched::kubernetes
