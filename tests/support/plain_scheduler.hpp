#pragma once

#include <tuple>
#include <vector>

#include "experiments/replay/case.hpp"
#include "experiments/replay/replay_log.hpp"
#include "policy/policy.hpp"

namespace fedsched {

/// When an instance of which job and task started, and on which cluster, node and devices.
using Start = std::tuple<Time, JobId, TaskIndex, ClusterId, NodeId, DeviceSet>;

/// A start for each instance, sorted.
std::vector<Start> starts_of(const std::vector<Run>& runs);

/// The same from a scheduler written to be obviously right: it places one instance at a time, and for each it
/// scans every task and every node and adds everything up anew. The real one must decide exactly as this
/// does.
///
/// It knows the routes least-load, late and first-fit; the orders fifo, shortest and longest; and the places
/// first-fit, best-fit, kube, round-robin and weighted. It takes the workload's own estimates.
std::vector<Start> plain_schedule(const Case& input, const Policy& policy, std::uint64_t seed);

}  // namespace fedsched
