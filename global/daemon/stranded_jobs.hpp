// These functions find the unfinished jobs that a change to a running federation would leave unable ever to
// run. They read every such job from the store, which must be up to date. Only the daemon's loop thread may
// call them.
#pragma once

#include <string>
#include <vector>

#include "global/daemon/status.hpp"

namespace fedsched {

struct StrandedJob {
  JobId id = 0;
  std::string name;
  std::string why;
};

/// The jobs with instances left to start whose queues would refuse them under the `next` rules, and do not
/// now. Those that run whole may go on; see JobTable::give_up_oversized.
std::vector<StrandedJob> stranded_by_rules(const FederationView& federation, const Rules& next);

/// The jobs that the agent's clusters cannot hold, and that had a use for the one that has been `removed`.
std::vector<StrandedJob> stranded_by_removal(const JobStore& store, GlobalAgent& agent,
                                             const ClusterView& removed);

}  // namespace fedsched
