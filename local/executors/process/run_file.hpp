// A local agent and the supervisor of one run talk only through the run's files, since either may die at any
// moment.
//
//   RUN.run  The RunStatus, in a fixed block that a full disk cannot refuse, and then the ProcessRequest.
//   RUN.ctl  A named pipe whose only reader is the supervisor, from before it starts. So the pipe tells
//            whether it lives, and an `s` asks it to stop. A grace period in microseconds may follow.
//   RUN.log  The command's output.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <optional>

#include "common/model/live_messages.hpp"

namespace fedsched {

/// The descriptor on which a supervisor finds its end of the pipe.
inline constexpr int kControlDescriptor = 3;
/// This environment variable names the run's file in all of the run's processes.
inline constexpr const char* kRunVariable = "FEDSCHED_RUN";

/// A ProcessRequest is all that a supervisor needs to run one command.
struct ProcessRequest {
  std::vector<std::string> command;
  /// Variables that are set on top of the agent's environment.
  std::map<std::string, std::string> env;
  std::string directory;
  Time time_limit = kNever;
  std::int64_t log_limit = 0;
  /// The path of the lease file that the run depends on; empty if it needs no lease.
  std::string lease;
  /// The control group to make for the run; empty for none.
  std::string cgroup;
  Resources demand;
};

struct RunStatus {
  /// The supervisor's process id, which is on the disk before the command starts; 0 until then.
  pid_t supervisor = 0;
  std::optional<RunResult> result;
};

// These throw std::system_error or ProtocolError.

/// Replaces the file whole, with a status that says that nothing has started.
void write_request(const std::filesystem::path& file, const ProcessRequest& request);
ProcessRequest read_request(const std::filesystem::path& file);
void write_status(const std::filesystem::path& file, RunStatus status);
/// Durably notes that the run has a supervisor, so that it is not started again after a power cut.
void record_start(const std::filesystem::path& file, pid_t supervisor);
/// A missing or empty file gives the status that nothing has started.
RunStatus read_status(const std::filesystem::path& file);

/// `until` is by `boot_time`. The file is not synced, since a lease does not outlast a reboot.
void write_lease(const std::filesystem::path& file, Time until);
/// Returns 0 if there is no lease from this boot of the machine.
Time read_lease(const std::filesystem::path& file);

}  // namespace fedsched
