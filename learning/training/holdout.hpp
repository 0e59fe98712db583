#pragma once

#include "experiments/compare/comparison.hpp"
#include "learning/methods/objective.hpp"

namespace fedsched {

/// A workload cut by time: the last fifth is for the final verdict, and neither trains nor picks a model.
struct Holdout {
  Case earlier;
  Case last;
};

/// Throws InputError for a workload too small to cut.
Holdout split_holdout(const Case& input);

/// The new model, then the same parts with the shipped model, then the heuristics, on the jobs that were held
/// back.
Comparison plan_holdout_comparison(const Case& last, Policy tuned, const Objective& objective);

/// Sentences that set the new model against the shipped one and the heuristic that is best for the objective.
/// The comparison must have been run.
std::string describe_holdout_result(const Comparison& comparison, const Objective& objective);

}  // namespace fedsched
