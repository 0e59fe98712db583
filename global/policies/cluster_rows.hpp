// The routes `rlsk` and `imported` describe a job's choice of a cluster with these rows of features. A
// network that scores each row alike serves any number of clusters.
#pragma once

#include <array>

#include "common/inference/q_values.hpp"
#include "global/router.hpp"

namespace fedsched {

/// Any change to these needs new ids for both routes' feature sets; see FeatureSet.
inline constexpr auto kRouteColumns = std::to_array<const char*>(
    {"is_delay", "load_cpu", "load_memory", "load_gpu", "all_load_cpu", "all_load_memory", "all_load_gpu",
     "demand_cpu", "demand_memory", "demand_gpu", "size", "path", "relative_path", "relative_work",
     "relative_backlog", "held"});

/// A cluster's running and waiting demand, as shares of what is usable.
inline Amounts loads_of(const ClusterView& cluster) {
  return shares(cluster.used() + cluster.ready(), cluster.usable());
}

/// A load as a feature, on a logarithmic scale above 1.
inline double load_feature(double load) { return load <= 1 ? load : 1 + (std::log(load) / 2); }

/// Replaces `rows` with a row for each cluster, and then one for the delay, which describes the federation as
/// one cluster.
void describe_clusters(const RoutedJob& job, const RoutingContext& context, std::vector<float>& rows);

/// Replaces `allowed` with the job's eligible clusters, and then the delay unless the federation is idle.
void allow_eligible(const RoutedJob& job, const RoutingContext& context, std::vector<bool>& allowed);

}  // namespace fedsched
