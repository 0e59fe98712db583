#pragma once

#include <string>
#include <string_view>

#include "experiments/metrics/metrics_recorder.hpp"

namespace fedsched {

/// An Objective is what `learned` is trained for: a set of weights on the logarithms of a replay's figures.
struct Objective {
  const char* name;
  /// The preset whose shipped model was trained for this objective, or comes nearest.
  const char* preset;
  double makespan;
  double mean_jct;
  double p99_jct;
  double bounded_slowdown = 0;
  /// Whether a case with steady arrivals is judged by its waits instead. A model for such an objective has
  /// a network for such cases, and goes by predicted run times.
  bool is_general = false;

  /// Minus the weighted mean of the logarithms of figure / lower bound, so 0 is perfect. The 99th percentile
  /// is measured against the makespan's bound. `emphasis` multiplies the makespan's weight.
  [[nodiscard]] double reward(const Metrics& metrics, double emphasis = 1) const;
};

/// Throws InputError unless the name is "balanced", "makespan", "jct" or "slowdown".
const Objective& find_objective(std::string_view name);

}  // namespace fedsched
