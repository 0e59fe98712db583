// A Comparison is the plan and the results of running every policy on every case with every seed. `replay`,
// `compare` and `demo` each run one, and the reports are made from it.
#pragma once

#include <string>
#include <vector>

#include "experiments/compare/suite.hpp"
#include "experiments/replay/trial.hpp"

namespace fedsched {

/// A LearningCurve shows the validation rewards of the models of one of a suite's trainings, as they learned.
struct LearningCurve {
  std::string title;
  std::string policy;
  std::vector<std::int64_t> episodes;
  /// Indexed by model, and then like `episodes`.
  std::vector<std::vector<double>> rewards;
  /// The same reward for the suite's policies that do not learn, by name.
  std::map<std::string, double> rivals;
};

/// A Fidelity is a replay of one case by the policy that is most like the scheduler behind its history. How
/// far that is from `as-ran` tells how much of any saving is due to things that the history does not show.
struct Fidelity {
  Policy policy;
  /// By case, with the first seed.
  std::vector<Metrics> metrics = {};
};

/// A single replay is a Comparison with one case, one policy and one seed.
struct Comparison {
  std::string title;
  /// The folder of the workload, if the title is only the name of its file.
  std::string folder;
  /// The command that reproduces it, and the suite file that the command reads, if any.
  std::string command;
  std::string suite_text;
  Transport transport = Transport::kInProcess;

  std::vector<Case> cases;
  /// Where federations are compared, a policy is listed once for each.
  std::vector<Policy> policies;
  /// Empty unless federations are compared. Then it has the one case on each of them, the first of which is
  /// also in `cases`, and `federation_of` has each policy's position here.
  std::vector<Case> federations;
  std::vector<std::size_t> federation_of;
  /// The policy that the others are measured against.
  std::size_t baseline = 0;
  std::vector<std::uint64_t> seeds;
  /// Ordered by case, then policy, then seed. Only the trials of the first seed have a history.
  std::vector<Trial> trials;

  /// Set if `as-ran` is compared with other policies.
  std::optional<Fidelity> fidelity;
  Study study;
  /// For each trial whose model the suite has trained: the policy with that model.
  std::map<std::size_t, Policy> trained;
  std::vector<LearningCurve> curves;

  /// Returns the positions of the cases with one of these names or families, or of all cases if `names` is
  /// empty.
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
    return case_at(trial / seeds.size() / policies.size(), trial / seeds.size() % policies.size());
  }
  [[nodiscard]] const Case& case_at(std::size_t input, std::size_t policy) const {
    return federations.empty() ? cases[input] : federations[federation_of[policy]];
  }
  /// Every pair of a workload and a federation that takes part.
  [[nodiscard]] const std::vector<Case>& inputs() const { return federations.empty() ? cases : federations; }
  /// The policy's name, with its federation's if several are compared.
  [[nodiscard]] std::string label(std::size_t policy) const;
  /// Whether all policies have the same lower bounds, so that a ratio to those compares them.
  [[nodiscard]] bool shares_bounds() const { return federations.empty() && !fidelity; }
  [[nodiscard]] bool has_prices() const;
  [[nodiscard]] const Policy& policy_of(std::size_t trial) const {
    return policies[trial / seeds.size() % policies.size()];
  }

  /// Returns the position of the policy with this name, which must exist.
  [[nodiscard]] std::size_t position_of(const std::string& policy) const;
  /// Whether its cases are packing tests, which have no times to compare.
  [[nodiscard]] bool packs() const { return cases.front().pack > 0; }
  [[nodiscard]] bool synthetic() const;
  /// Whether no job fits the federation, which a single replay may find. There are then no figures to show.
  [[nodiscard]] bool ran_nothing() const {
    return trials.front().metrics.unschedulable.size() == cases.front().workload.jobs.size();
  }
  /// The number of instances, summed over all planned trials.
  [[nodiscard]] std::int64_t instances() const;
};

/// Loads and checks everything, and runs nothing. The seeds count up from `first_seed`. Throws InputError.
Comparison plan_comparison(const Suite& suite, std::uint64_t first_seed);

/// Runs the trials and stores their results, which do not depend on `threads`. The observer is called from
/// every thread.
void run_comparison(Comparison& comparison, const TrialOptions& options, std::size_t threads);

}  // namespace fedsched
