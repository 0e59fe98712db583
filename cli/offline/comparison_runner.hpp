// These functions plan and run a comparison on behalf of a command, with its warnings, progress and output
// files. `replay`, `compare` and `demo` share them.
#pragma once

#include <filesystem>

#include "experiments/compare/comparison.hpp"

namespace fedsched {

/// Plans the comparison and checks that the suite's models and service have a use. From then on, Ctrl-C only
/// asks the program to stop. `command` is the command line that reproduces the comparison.
Comparison plan_for_user(const Suite& suite, std::uint64_t first_seed, const std::string& command);

/// Runs the trials, with progress on a terminal and a clean stop on Ctrl-C.
void run_for_user(Comparison& comparison, TrialOptions options, std::size_t threads);

struct CompareRequest {
  Suite suite;
  std::uint64_t first_seed = 1;
  Transport transport = Transport::kInProcess;
  /// 0 means one for each core.
  std::int64_t threads = 0;
  std::filesystem::path out;
};

/// A SuiteTrainer runs a comparison's trainings on `threads` threads, and returns the models' files by name.
using SuiteTrainer = std::function<std::map<std::string, std::string>(Comparison&, std::size_t threads)>;

/// Does all the work of `compare` once its arguments are parsed. A suite that trains needs a trainer.
void compare_for_user(const CompareRequest& request, const std::string& command,
                      const SuiteTrainer& trainer = {});

}  // namespace fedsched
