// These functions limit a run's CPU and memory, through control groups of version 2.
#pragma once

#include <filesystem>

#include "common/model/resources.hpp"

namespace fedsched {

/// This process's own group if it has been delegated, as by systemd's `Delegate=yes`; else empty.
std::filesystem::path delegated_cgroup();
/// Readies a group to hold the runs' groups. Its own processes move to a subgroup, as the kernel demands.
/// Throws InputError.
void prepare_cgroup(const std::filesystem::path& group);

/// A RunCgroup creates one run's control group, and removes it when destroyed. With an empty path it does
/// nothing.
class RunCgroup {
 public:
  /// A demand of 0 is no limit. Throws std::system_error.
  RunCgroup(std::filesystem::path path, const Resources& demand);
  ~RunCgroup();
  RunCgroup(const RunCgroup&) = delete;
  RunCgroup& operator=(const RunCgroup&) = delete;

  /// Moves the calling process into the group. Returns false if it cannot.
  [[nodiscard]] bool enter() const;
  [[nodiscard]] bool ran_out_of_memory() const;

 private:
  std::filesystem::path path_;
};

}  // namespace fedsched
