// These two rules keep jobs from waiting for ever, whatever the router does. The global agent applies them in
// a round in which nothing else has happened.
#pragma once

#include "global/job_tracker.hpp"

namespace fedsched {

/// Moves one unstarted job that its cluster reports as stuck to a cluster that can start it now.
void move_stuck_job(JobTracker& jobs, DispatchContext& context);

/// If every cluster is idle, sends the first held job to the cluster that would finish it soonest.
void dispatch_if_idle(const DispatchRules& rules, RoutingContext& context);

}  // namespace fedsched
