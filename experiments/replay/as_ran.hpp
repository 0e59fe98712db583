#pragma once

// `as-ran` puts what a history says really happened through the same metrics as a replay. A history does not
// say on which node a job ran, so all its jobs count as having run on one node as large as the federation.

#include "experiments/replay/replay.hpp"

namespace fedsched {

/// Throws InputError, with the fix, unless the workload has real starts.
void check_real_starts(const Case& input);

/// The federation as one cluster of one node, to which the log of `as-ran` refers.
Federation as_one_node(const Federation& federation);

/// Logs the jobs as they ran. It refuses those that a replay would, so that both cover the same jobs, and
/// those without a real start.
void log_as_ran(const Case& input, const ReplayInput& replay, const LogSink& sink);

/// The policy that is most like the scheduler which made such a history.
std::string likely_scheduler(const Workload& workload);

}  // namespace fedsched
