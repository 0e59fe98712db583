#pragma once

#include "experiments/compare/comparison.hpp"
#include "learning/methods/objective.hpp"

namespace fedsched {

/// A Holdout is a workload split by time. The last fifth is the hold-out set: it neither trains nor picks a
/// model, so the final comparison on it is fair.
struct Holdout {
  Case earlier;
  Case last;
};

/// Throws InputError for a workload too small to split.
Holdout split_holdout(const Case& input);

/// Plans a comparison, on the hold-out set, of the new model, the same parts with the shipped model, and the
/// heuristics, in that order.
Comparison plan_holdout_comparison(const Case& last, Policy tuned, const Objective& objective);

/// Returns sentences that compare the new model with the shipped one and the heuristic that is best for the
/// objective. The comparison must have been run.
std::string describe_holdout_result(const Comparison& comparison, const Objective& objective);

}  // namespace fedsched
