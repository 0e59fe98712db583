// These functions read the live global agent's state and build what `fedsched status`, `fedsched explain` and
// the dashboard show. They change nothing. Only the daemon's loop thread may call them.
#pragma once

#include "global/daemon/cluster_sessions.hpp"
#include "global/daemon/job_table.hpp"
#include "global/daemon/overview.hpp"

namespace fedsched {

/// A read-only view of the parts of a LiveGlobalAgent, for the length of one call.
struct FederationView {
  const JobStore& store;
  const JobTable& jobs;
  const GlobalAgent& agent;
  const ClusterSessions& sessions;
};

/// Lists the clusters by ClusterId.
std::vector<ClusterOverview> describe_clusters(Time now, const FederationView& federation);
/// Lists, by name, the queues that have had jobs or that the rules declare.
std::vector<QueueOverview> describe_queues(const FederationView& federation, const Rules& rules);
/// Throws Rejection if there is no such job.
Explanation build_explanation(Time now, const FederationView& federation, JobId id);
/// See LiveGlobalAgent::usage.
UsageTable sum_usage(Time now, const FederationView& federation, Time from, Time until);

LoadSample sample_load(Time now, const FederationView& federation);

}  // namespace fedsched
