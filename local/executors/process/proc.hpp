// These functions read what /proc says about processes. A process may end at any moment, so a file that
// cannot be read counts as empty.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "common/base/time.hpp"

namespace fedsched {

/// Reads a file of the kernel's, or another short one.
std::string read_small(const std::filesystem::path& file);
/// The number after `key` in `text`; 0 if there is none.
std::int64_t number_after(const std::string& text, const std::string& key);

struct ProcessInfo {
  pid_t id = 0;
  pid_t parent = 0;
  pid_t session = 0;
  /// Includes the time of the children that the process has waited for.
  double cpu_seconds = 0;
  std::int64_t resident_bytes = 0;
  /// By `boot_time`, rounded up to a clock tick.
  Time start = 0;
};

std::vector<ProcessInfo> list_processes();
/// The descendants of the calling process that had started by this `boot_time`.
std::vector<pid_t> descendants(Time started_by = kNever);
/// The processes that started with this NAME=VALUE in their environment.
std::vector<pid_t> processes_with(const std::string& variable);

}  // namespace fedsched
