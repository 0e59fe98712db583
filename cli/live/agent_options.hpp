// The options of the two agents, which `up` has too and passes on. Each sets its target, which must outlive
// the command.
#pragma once

#include "cli/command.hpp"
#include "global/daemon/global_daemon.hpp"
#include "local/daemon/local_daemon.hpp"
#include "policy/policy.hpp"

namespace fedsched {

struct GlobalSettings {
  std::string policy = "learned";
  std::string controller;
  ServiceAddress service;
  std::map<std::string, std::filesystem::path> models;
  GlobalDaemonOptions daemon;

  /// Throws InputError.
  [[nodiscard]] SerializedPolicy policy_text() const;
};

/// Without `--model`.
std::vector<Option> global_options(GlobalSettings& target);

struct LocalSettings {
  /// A path or "none"; empty for the agent's own group, if that is delegated.
  std::string cgroup;
  LocalDaemonOptions daemon;
};

std::vector<Option> local_options(LocalSettings& target);

/// With this process id in it, an agent ends with that process.
inline constexpr const char* kParentVariable = "FEDSCHED_PARENT";
/// Readies this process to be an agent. Returns whether `up` has started it.
bool become_agent();

/// This machine's cores and memory.
Resources host_capacity();
void warn_if_beyond_host(const Resources& declared);

}  // namespace fedsched
