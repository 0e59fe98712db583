#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "experiments/replay/case.hpp"
#include "policy/policy.hpp"

namespace fedsched {

inline constexpr std::int64_t kMaxSeeds = 1000;

/// A model that a suite trains anew for each seed.
struct TrainingSpec {
  /// One of the suite's policies.
  std::string policy;
  /// The families or cases that get this model; all if empty.
  std::vector<std::string> serves;
  /// If empty, each of those cases gets a model of its own, trained on that very case.
  std::vector<CaseSpec> on;
  std::int64_t episodes = 100;
  std::int64_t episode_jobs = 300;
  /// For `ppo`: it learns in a policy service, which goes on learning while it is compared.
  bool online = false;
  /// For `learned`; if empty, the balanced one.
  std::string objective = {};
  /// For `learned`: it starts from a heuristic and not from a shipped model.
  bool from_scratch = false;
};

/// What a source says of one policy against another, to be set beside our result.
struct Claim {
  std::string figure;
  std::string policy;
  /// If empty, the claim is on the figure itself.
  std::string against;
  /// Families or cases; all if empty.
  std::vector<std::string> in;
  /// As the source gives it.
  std::string published;
  /// For the policy's figure divided by the other's.
  std::optional<double> at_most;
  std::optional<double> at_least;
};

/// What a suite shows beside makespan and completion time.
struct Study {
  std::vector<std::string> figures;
  /// What its cases' `x` means.
  std::string axis;
  std::vector<Claim> claims;
  std::vector<TrainingSpec> trainings;
};

/// Which policies to compare, on what.
struct Suite {
  std::string name;
  std::vector<CaseSpec> cases;
  std::vector<std::string> policies;
  /// If empty: `least-load` when it takes part, else the first policy.
  std::string baseline;
  std::int64_t seeds = 5;
  std::map<std::string, std::filesystem::path> models;
  ServiceAddress service;
  Study study;
  /// The file's own text, if it came from one.
  std::string text;
};

/// Reads YAML or JSON. Paths are relative to the file, and `${NAME}` in them is an environment variable.
/// Throws InputError.
Suite load_suite(const std::filesystem::path& path);

}  // namespace fedsched
