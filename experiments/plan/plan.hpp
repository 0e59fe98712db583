#pragma once

// A Plan answers "how many nodes?": for each of some policies, the cheapest federation that a search has
// found on which a workload meets some targets.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "experiments/plan/federation_search.hpp"
#include "experiments/plan/target.hpp"
#include "experiments/replay/case.hpp"
#include "policy/policy.hpp"

namespace fedsched {

struct PolicyPlan {
  Policy policy;
  /// The cheapest federation that meets the targets, if any was found, and its outcome.
  std::optional<Federation> federation = std::nullopt;
  Appraisal outcome = {};
  /// That of the federation that was given.
  Appraisal given = {};
  /// Every federation that was tried and runs all jobs, from the cheapest up.
  std::vector<Appraisal> tried = {};
};

struct Plan {
  /// The command that reproduces it.
  std::string command;
  Case input;
  std::vector<Target> targets;
  std::uint64_t seed = 1;
  std::vector<PolicyPlan> policies;
  /// The seconds for which fixed nodes are paid: from the first submission until the last job could end. That
  /// is the same for every federation, so none seems cheaper because one job happened to end early. Without
  /// prices, a cost is the mean number of nodes that are on in this period.
  double period = 0;
  /// The jobs that no number of these nodes could run.
  std::vector<Unschedulable> unschedulable = {};

  /// The policy with the cheapest federation, the first of equals; null if none has one.
  [[nodiscard]] const PolicyPlan* best() const;
  /// About the most replays that a search for one policy makes.
  [[nodiscard]] std::int64_t replays_each() const;
};

struct PlanObserver {
  /// Is called often from every thread, and may throw to end the search.
  std::function<void()> poll;
  /// Counts replays, which add up to `replays_each` for each policy.
  std::function<void(std::int64_t)> advance;
};

/// Fills in the rest of a plan that has its input, targets, seed and policies. The result does not depend on
/// `threads`. Throws InputError.
void run_plan(Plan& plan, std::size_t threads, const PlanObserver& observer);

}  // namespace fedsched
