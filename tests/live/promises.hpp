#pragma once

#include <deque>
#include <set>

#include "global/daemon/job_store.hpp"
#include "tests/live/simulated_host.hpp"

namespace fedsched {

/// What happened in a simulated federation, once all its work has ended.
struct Aftermath {
  const std::deque<SimulatedHost>& hosts;
  const JobStore& store;
  /// By name, the id that each submission was acknowledged with.
  std::map<std::string, JobId> acknowledged;
  std::set<JobId> cancelled;
  /// An operator who evicts a cluster has its jobs run again.
  std::set<std::string> evicted;
};

/// The first promise that was broken; empty if none was. It judges by what the hosts really ran.
std::string broken_promise(const Aftermath& aftermath);

}  // namespace fedsched
