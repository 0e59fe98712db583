#pragma once

#include <string>
#include <vector>

#include "experiments/compare/suite.hpp"
#include "experiments/replay/trial.hpp"

namespace fedsched {

/// How the models of one of a suite's trainings fared on its validation episodes as they learned.
struct LearningCurve {
  std::string title;
  std::string policy;
  std::vector<std::int64_t> episodes;
  /// By model, then as `episodes`.
  std::vector<std::vector<double>> rewards;
  /// The same reward for the suite's policies that do not learn, by name.
  std::map<std::string, double> rivals;
};

/// Every policy on every case with every seed. A single replay is a comparison with one of each.
struct Comparison {
  std::string title;
  /// The command that reproduces it, and the suite file that the command reads, if any.
  std::string command;
  std::string suite_text;
  Transport transport = Transport::kInProcess;

  std::vector<Case> cases;
  std::vector<Policy> policies;
  /// The policy that the others are measured against.
  std::size_t baseline = 0;
  std::vector<std::uint64_t> seeds;
  /// By case, then policy, then seed. Only those of the first seed have a history.
  std::vector<Trial> trials;

  Study study;
  /// By trial, where the suite has trained one: the policy with that model.
  std::map<std::size_t, Policy> trained;
  std::vector<LearningCurve> curves;

  /// The positions of the cases with one of these names or families; of all if there are none.
  [[nodiscard]] std::vector<std::size_t> cases_in(const std::vector<std::string>& names) const;

  [[nodiscard]] const Trial& trial(std::size_t input, std::size_t policy, std::size_t seed) const {
    return trials[position(input, policy, seed)];
  }
  [[nodiscard]] std::size_t position(std::size_t input, std::size_t policy, std::size_t seed) const {
    return (((input * policies.size()) + policy) * seeds.size()) + seed;
  }
  /// Calls `visit(case, policy, trial)` in the order of the trials.
  template <class Visit>
  void for_each_trial(const Visit& visit) const {
    for (std::size_t i = 0; i < trials.size(); ++i) visit(case_of(i), policy_of(i), trials[i]);
  }
  [[nodiscard]] const Case& case_of(std::size_t trial) const {
    return cases[trial / seeds.size() / policies.size()];
  }
  [[nodiscard]] const Policy& policy_of(std::size_t trial) const {
    return policies[trial / seeds.size() % policies.size()];
  }

  /// Of the policy with this name, which must be there.
  [[nodiscard]] std::size_t position_of(const std::string& policy) const;
  /// Whether its cases are packing tests, which have no times to compare.
  [[nodiscard]] bool packs() const { return cases.front().pack > 0; }
  [[nodiscard]] bool synthetic() const;
  /// A single replay may find that no job fits. It then has no figures to show.
  [[nodiscard]] bool ran_nothing() const {
    return trials.front().metrics.unschedulable.size() == cases.front().workload.jobs.size();
  }
  /// Over all the trials that it plans.
  [[nodiscard]] std::int64_t instances() const;
};

/// Loads and checks everything, and runs nothing. The seeds count up from `first_seed`. Throws InputError.
Comparison plan_comparison(const Suite& suite, std::uint64_t first_seed);

/// Fills in the trials. The results do not depend on `threads`, and the observer is called from all of them.
void run_comparison(Comparison& comparison, const TrialOptions& options, std::size_t threads);

}  // namespace fedsched
