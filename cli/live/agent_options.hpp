// This file has the options of `fedsched global` and `fedsched local`, which `fedsched up` takes too and
// forwards. Each option writes to its target, which must outlive the command.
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

  /// The chosen policy with its models, as the global agent stores and sends it. Throws InputError.
  [[nodiscard]] SerializedPolicy serialized_policy() const;
};

/// The global agent's options, apart from `--model`.
std::vector<Option> global_options(GlobalSettings& target);

struct LocalSettings {
  /// The control group for jobs: a path or "none"; empty for the agent's own group, if that is delegated.
  std::string cgroup;
  LocalDaemonOptions daemon;
};

std::vector<Option> local_options(LocalSettings& target);

/// An agent that finds a process id in this environment variable ends when that process does.
inline constexpr const char* kParentVariable = "FEDSCHED_PARENT";
/// Sets this process's signal handling and file limit for running an agent. Returns whether `up` has started
/// it.
bool become_agent();

/// This machine's cores and memory.
Resources host_capacity();
void warn_if_beyond_host(const Resources& declared);

}  // namespace fedsched
