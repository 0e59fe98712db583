// What /proc says about processes. One may end at any moment, so a file that cannot be read counts as empty.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace fedsched {

/// A file of the kernel's, or a short one.
std::string read_small(const std::filesystem::path& file);
/// The number after `key` in such a text; 0 if there is none.
std::int64_t number_after(const std::string& text, const std::string& key);

struct ProcessInfo {
  pid_t id = 0;
  pid_t parent = 0;
  pid_t session = 0;
  /// With that of the children that it has waited for.
  double cpu_seconds = 0;
  std::int64_t resident_bytes = 0;
};

std::vector<ProcessInfo> list_processes();
/// Of this process.
std::vector<pid_t> descendants();
/// Those that started with this NAME=VALUE in their environment.
std::vector<pid_t> processes_with(const std::string& variable);

}  // namespace fedsched
