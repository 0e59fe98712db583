#pragma once

#include <map>

#include "common/base/random.hpp"
#include "local/executors/executor.hpp"

namespace fedsched {

/// Thrown where an agent is killed in the middle of a step.
struct Crash {};

/// A cluster's machines. Their runs go on, and their supervisors keep the lease, whatever becomes of the
/// agent. Times are the true ones.
struct SimulatedHost {
  struct Run {
    RunRequest order;
    Time start = 0;
    /// Its end is still to come if that is after now.
    RunResult result;
  };

  Cluster cluster;
  /// Its clock less the true time.
  Time skew = 0;
  Time lease = 0;
  /// Every start there has been.
  std::vector<Run> runs = {};
  std::map<RunId, std::size_t> latest = {};

  // Planted bugs.
  bool keeps_lease = true;
  bool remembers_starts = true;

  /// Stops what the lease no longer covers.
  void advance(Time now);
  void reboot(Time now);
};

/// Whether that try of that instance fails, wherever it runs.
bool is_doomed(const JobSpec& spec, TaskIndex task, std::int32_t instance, std::int32_t tries);

/// For one life of an agent. `may_crash` is called before each action.
std::unique_ptr<Executor> attach_to(SimulatedHost& host, const Time& now, Random& random,
                                    std::function<void()> may_crash);

}  // namespace fedsched
