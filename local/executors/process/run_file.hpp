// What a local agent and the supervisor of one run know of each other. Either may die at any moment.
//
//   RUN.run  How far the run has come, in a fixed block that a full disk cannot refuse, and then its order.
//   RUN.ctl  A named pipe whose only reader is the supervisor, from before it starts. So the pipe tells
//            whether it lives, and a byte asks it to stop.
//   RUN.log  The command's output.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <optional>

#include "common/model/live_messages.hpp"

namespace fedsched {

/// Where a supervisor finds its end of the pipe.
inline constexpr int kControlDescriptor = 3;
/// Names the run's file in the environment of all its processes.
inline constexpr const char* kRunVariable = "FEDSCHED_RUN";

struct ProcessRequest {
  std::vector<std::string> command;
  /// On top of the agent's.
  std::map<std::string, std::string> env;
  std::string directory;
  Time time_limit = kNever;
  std::int64_t log_limit = 0;
  /// The file of the lease that it needs; empty if it needs none.
  std::string lease;
  /// The control group to make for it; empty for none.
  std::string cgroup;
  Resources demand;
};

struct RunStatus {
  /// Set, and on the disk, before the command starts.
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
/// Nothing has started if there is no file, or only a stump.
RunStatus read_status(const std::filesystem::path& file);

/// `until` is by `boot_time`.
void write_lease(const std::filesystem::path& file, Time until);
/// 0 if there is none from this boot of the machine.
Time read_lease(const std::filesystem::path& file);

}  // namespace fedsched
