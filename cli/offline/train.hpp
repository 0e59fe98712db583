// This header declares the flags of `fedsched train`. Two executables parse them: `fedsched`, which then
// hands over, and `fedsched-learn`, which has libtorch and trains.
#pragma once

#include <filesystem>
#include <map>

#include "cli/command.hpp"
#include "common/inference/settings.hpp"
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
  std::optional<Settings> settings;
  std::optional<Time> time_limit;
  std::int64_t episodes = 100;
  std::int64_t episode_jobs = 300;
  std::uint64_t seed = 1;
  bool resume = false;
  std::filesystem::path out;
};

CliCommand train_command(const std::function<void(const TrainRequest&, const Arguments&)>& run);

/// Replaces this process with `fedsched-learn`, which lies beside this executable.
[[noreturn]] void hand_over_to_trainer(const Arguments& arguments);

}  // namespace fedsched
