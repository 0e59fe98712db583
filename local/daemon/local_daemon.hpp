#pragma once

#include "common/storage/state_folder.hpp"
#include "local/daemon/cluster_jobs.hpp"
#include "local/executors/process/executor.hpp"

namespace fedsched {

enum class ExecutorKind : std::uint8_t { kProcess, kEmulated };

struct LocalDaemonOptions {
  /// Where the global agent listens, and the file of its public key. If empty, it is the one with this state
  /// folder.
  std::string global;
  std::filesystem::path global_key;
  ExecutorKind executor = ExecutorKind::kProcess;
  ProcessOptions process;
};

/// Runs a cluster's local agent until `should_stop`. Its commands run on. Throws InputError for a bad set-up.
void run_local_daemon(const StateFolder& state, const Cluster& cluster, const LocalDaemonOptions& options,
                      const LocalPartsMaker& make_parts, const std::function<bool()>& should_stop);

}  // namespace fedsched
