// The Kubernetes executor runs instances as pods, on a cluster that it may share with other workloads.
#pragma once

#include "local/executors/process/executor.hpp"

namespace fedsched::kubernetes {

/// `folder` is the cluster's own in the state folder, and `clock` is the agent's. Of the options, only those
/// for logs count.
///
/// The call waits for the lists of nodes and pods, or until `should_stop`. If the lists cannot be had, it
/// throws InputError at the cluster's first start. At later starts the executor goes on without them until
/// they come.
std::unique_ptr<Executor> make_executor(const Cluster& cluster, const std::filesystem::path& folder,
                                        const AgentClock& clock, const ProcessOptions& options,
                                        const std::function<bool()>& should_stop);

}  // namespace fedsched::kubernetes
