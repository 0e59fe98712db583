#pragma once

// These are the global rules for elastic nodes: a job waits for fixed nodes until its queue's `burst_after`,
// and even then goes to fixed nodes if any have room. Within a cluster, local/rules/cheapest_nodes.hpp holds.

#include <span>

#include "global/cluster_view.hpp"

namespace fedsched {

/// Sets the job's `fixed_until`, and replaces its `job` with a copy that suits that. Returns whether it has
/// replaced it, which outdates the profile. A job that no fixed nodes can hold has nothing to wait for,
/// unless `burst_after` is never.
bool apply_burst_after(Time now, Time burst_after, std::span<const ClusterView> clusters, RoutedJob& job);

/// Returns what an hour of the job's first instance would add to the cost if it started in the cluster now:
/// nothing on fixed nodes. Returns no value if the cluster is not open to the job.
std::optional<double> price_to_start(const ClusterView& cluster, const RoutedJob& job);

}  // namespace fedsched
