// The process executor runs commands on this machine, of which the cluster's nodes are shares. Each command
// has a supervisor, the program `fedsched-run` beside this one, so it goes on when the agent stops.
#pragma once

#include <filesystem>
#include <memory>

#include "common/base/clock.hpp"
#include "local/executors/executor.hpp"

namespace fedsched {

struct ProcessOptions {
  /// How many bytes are kept from the start of each run's output. A little of the end is kept too.
  std::int64_t log_limit = 16 * kMebibyte;
  Time keep_logs = 7 * (86'400 * kSecond);
  /// The machine's number for the cluster's first GPU. Its nodes' devices follow on from that.
  std::int64_t first_gpu = 0;
  /// A prepared control group, under which each run gets its own; empty for no limits.
  std::filesystem::path cgroup;
};

/// `folder` is the cluster's own in the state folder, and `clock` is the agent's. Throws InputError if
/// `fedsched-run` is missing.
std::unique_ptr<Executor> make_process_executor(const Cluster& cluster, const std::filesystem::path& folder,
                                                const AgentClock& clock, const ProcessOptions& options);

}  // namespace fedsched
