#pragma once

#include "experiments/comparison.hpp"
#include "learning/objective.hpp"

namespace fedsched {

/// A workload cut by time: the last fifth is for the final verdict, and neither trains nor picks a model.
struct HeldBack {
  Case earlier;
  Case last;
};

/// Throws InputError for a workload too small to cut.
HeldBack hold_back(const Case& input);

struct Verdict {
  /// The new model, then the shipped one, then the heuristics.
  Comparison comparison;
  /// Sentences that set the new model against the shipped one and the heuristic that is best for the
  /// objective.
  std::string text;
};

Verdict judge_held_back(const Case& last, Policy tuned, const Objective& objective, const LogSink& observer);

}  // namespace fedsched
