// The fault simulation checks here that a federation has kept its promises: no job is lost or runs twice
// unasked, no node is over-committed, only preemptible work is preempted, dependencies, gangs, retries and
// quotas are respected, and usage is counted once.
#pragma once

#include <deque>
#include <set>

#include "experiments/replay/case.hpp"
#include "global/daemon/job_store.hpp"
#include "tests/live/simulated_host.hpp"

namespace fedsched {

/// What the operator has changed, and what that excuses.
struct OperatorChanges {
  /// All rules that have been in force.
  std::vector<Rules> rules;
  /// The jobs that failed when their only cluster was removed.
  std::set<JobId> given_up;
  std::optional<Time> restored_at;
  /// The jobs that were submitted, or had moved on, between the backup and its restore.
  std::set<JobId> set_back;
};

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
  OperatorChanges changes;
};

/// Returns the first promise that was broken, or an empty string. It goes by what the hosts really ran, not
/// by what the agents believe.
std::string broken_promise(const SimulationRecord& record);

}  // namespace fedsched
