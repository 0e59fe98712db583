// The fault simulation checks here that a federation has kept its promises: no job is lost or runs twice
// unasked, no node is over-committed, only preemptible work is preempted, and dependencies, gangs and retries
// are respected.
#pragma once

#include <deque>
#include <set>

#include "experiments/replay/case.hpp"
#include "global/daemon/job_store.hpp"
#include "tests/live/simulated_host.hpp"

namespace fedsched {

/// What happened in a simulated federation, once all its work has ended.
struct SimulationRecord {
  const std::deque<SimulatedHost>& hosts;
  const JobStore& store;
  const Case& input;
  /// The id that each submission was acknowledged with, by the job's name.
  std::map<std::string, JobId> acknowledged;
  std::set<JobId> cancelled;
  /// The clusters that were evicted. Their jobs may run twice, since the operator asked for that.
  std::set<std::string> evicted;
};

/// Returns the first promise that was broken, or an empty string. It goes by what the hosts really ran, not
/// by what the agents believe.
std::string broken_promise(const SimulationRecord& record);

}  // namespace fedsched
