#pragma once

#include <span>
#include <string>
#include <vector>

#include "experiments/metrics/history.hpp"

namespace fedsched {

/// Returns the jobs that decided a replay's makespan, the last to end first: up to five that ended in its
/// last tenth. Each says what its time went on, as far as the log shows. `spans` are those of the jobs that
/// ran, and `seen` are all jobs with the estimates that the policy was given, if there was a policy.
std::vector<LastJob> last_jobs(const Workload& workload, const Federation& federation,
                               std::span<const JobPtr> seen, std::span<const JobSpan> spans,
                               const History& history);

}  // namespace fedsched
