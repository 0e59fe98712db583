// A Suite describes an experiment: which policies to compare, on which cases, and what to train and report.
// It comes from a file such as those in experiments/suites/, or from the flags of `compare`.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "common/inference/settings.hpp"
#include "experiments/replay/case.hpp"
#include "policy/policy.hpp"

namespace fedsched {

inline constexpr std::int64_t kMaxSeeds = 1000;

/// A TrainingSpec describes a model that a suite trains anew for each seed.
struct TrainingSpec {
  /// One of the suite's policies.
  std::string policy;
  /// The families or cases that get this model; all if empty.
  std::vector<std::string> serves;
  /// The cases to train on. If empty, each served case gets a model of its own, trained on that very case.
  std::vector<CaseSpec> on;
  std::int64_t episodes = 100;
  std::int64_t episode_jobs = 300;
  /// For `ppo`: the model learns in a policy service, which goes on learning during the comparison.
  bool online = false;
  /// For `learned`: the objective to train for; if empty, the balanced one.
  std::string objective = {};
  /// For `learned`: training starts from a heuristic and not from a shipped model.
  bool from_scratch = false;
  std::optional<Settings> settings = std::nullopt;
};

/// A Claim is what a published source says of one policy against another, to be shown beside our result.
struct Claim {
  std::string figure;
  std::string policy;
  /// If empty, the claim is on the figure itself.
  std::string against;
  /// Families or cases; all if empty.
  std::vector<std::string> in;
  /// The families or cases in which the other figure is taken, if not the same ones.
  std::vector<std::string> against_in = {};
  /// The result in the source's own terms.
  std::string published;
  /// Limits on the policy's figure divided by the other policy's.
  std::optional<double> at_most;
  std::optional<double> at_least;
};

/// A Study is what a suite trains and reports beyond makespan and completion time.
struct Study {
  std::vector<std::string> figures;
  /// The meaning of the cases' `x`, as an axis label.
  std::string axis;
  std::vector<Claim> claims;
  std::vector<TrainingSpec> trainings;
};

/// A Suite is plain data; `plan_comparison` loads its cases and policies.
struct Suite {
  std::string name;
  std::vector<CaseSpec> cases;
  std::vector<std::string> policies;
  /// If empty: `as-ran` or else `least-load` if it takes part, and otherwise the first policy.
  std::string baseline;
  /// If there are any, the suite has one case, which each policy runs on each of these. The first is the one
  /// that the user has now.
  std::vector<std::filesystem::path> federations;
  /// The policy that is most like the scheduler behind `as-ran`. If empty, the workload's format decides.
  std::string present;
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
