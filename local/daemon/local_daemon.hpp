// The local daemon is the process behind `fedsched local`: it gives one cluster's LiveLocalAgent a clock, a
// database, an executor and a socket to the global agent. The thread that calls `run_local_daemon` becomes
// the daemon's loop thread, and alone touches the agent.
#pragma once

#include "common/storage/state_folder.hpp"
#include "local/daemon/cluster_jobs.hpp"
#include "local/executors/process/executor.hpp"

namespace fedsched {

enum class ExecutorKind : std::uint8_t { kProcess, kEmulated };

struct LocalDaemonOptions {
  /// The global agent's endpoint, and the file with its public key. An empty endpoint means the global agent
  /// that shares this state folder.
  std::string global;
  std::filesystem::path global_key;
  ExecutorKind executor = ExecutorKind::kProcess;
  ProcessOptions process;
};

/// Runs a cluster's local agent until `should_stop` returns true. The jobs' commands keep running after that.
/// Throws InputError for a bad set-up.
void run_local_daemon(const StateFolder& state, const Cluster& cluster, const LocalDaemonOptions& options,
                      const LocalPartsMaker& make_parts, const std::function<bool()>& should_stop);

}  // namespace fedsched
