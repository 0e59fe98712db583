#pragma once

#include "local/executors/process/executor.hpp"

namespace fedsched::kubernetes {

/// Runs instances as pods of a Kubernetes cluster. `folder` is the cluster's own, and `clock` the agent's; of
/// the options, those for logs count.
///
/// It waits for the cluster's nodes and pods, or until `should_stop`. If they cannot be had, it throws
/// InputError the first time, and later goes on without them until they can.
std::unique_ptr<Executor> make_executor(const Cluster& cluster, const std::filesystem::path& folder,
                                        const AgentClock& clock, const ProcessOptions& options,
                                        const std::function<bool()>& should_stop);

}  // namespace fedsched::kubernetes
