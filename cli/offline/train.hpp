// `fedsched train`. Two executables understand it: `fedsched`, which hands over, and the one with libtorch.
#pragma once

#include <filesystem>
#include <map>

#include "cli/command.hpp"
#include "experiments/replay/case.hpp"

namespace fedsched {

struct TrainRequest {
  CaseSpec input;
  /// One of the flags about the workload, if any was given.
  std::string case_flag;
  std::string policy = "learned";
  std::map<std::string, std::filesystem::path> models;
  std::string controller;
  std::string objective;
  bool from_scratch = false;
  std::optional<Time> time_limit;
  std::int64_t episodes = 100;
  std::int64_t episode_jobs = 300;
  std::uint64_t seed = 1;
  bool resume = false;
  std::filesystem::path out;
};

CliCommand train_command(const std::function<void(const TrainRequest&, const Arguments&)>& run);

/// Becomes the executable with libtorch, which lies beside this one.
[[noreturn]] void hand_over_to_trainer(const Arguments& arguments);

}  // namespace fedsched
