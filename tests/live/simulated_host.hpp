// A SimulatedHost stands for one cluster's machines in the fault simulation. Its runs go on, and it enforces
// the lease as the real supervisors do, whatever becomes of the local agent. Its times are the simulation's
// true ones, not those of the cluster's skewed clock.
#pragma once

#include <map>

#include "common/base/random.hpp"
#include "local/executors/executor.hpp"

namespace fedsched {

/// Thrown where an agent is killed in the middle of a step.
struct Crash {};

struct SimulatedHost {
  struct Run {
    RunRequest request;
    Time start = 0;
    /// Set at the start. The run is still going while `result.end` lies in the future.
    RunResult result;
    /// Whether it was told to stop for another job.
    bool preempted = false;
  };

  Cluster cluster;
  /// The cluster's clock minus the true time.
  Time skew = 0;
  /// When the lease lapses.
  Time lease = 0;
  /// The last time at which it had lapsed.
  Time last_lapse = 0;
  /// Set whenever a run is first told to stop for another job.
  bool has_new_victim = false;
  /// Every run that has been started, repeats included.
  std::vector<Run> runs = {};
  /// The index in `runs` of each id's latest start.
  std::map<RunId, std::size_t> latest = {};

  /// The runs that were ended before they had begun. Their resources were reserved all the same.
  std::map<RunId, Run> unbegun = {};
  // Setting either to false plants a bug.
  bool keeps_lease = true;
  bool remembers_starts = true;

  /// Kills the runs of movable jobs if the lease has lapsed.
  void advance(Time now);
  void reboot(Time now);
};

/// Whether that try of that instance fails, wherever it runs.
bool is_set_to_fail(const JobSpec& spec, TaskIndex task, std::int32_t instance, std::int32_t tries);

/// Makes the executor for one life of a local agent. It calls `may_crash` before each action.
std::unique_ptr<Executor> make_host_executor(SimulatedHost& host, const Time& now, Random& random,
                                             std::function<void()> may_crash);

}  // namespace fedsched
