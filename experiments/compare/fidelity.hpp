#pragma once

#include <optional>
#include <string>

#include "experiments/compare/comparison.hpp"

namespace fedsched {

/// A FidelityVerdict says how near our model of the present scheduler comes to what really happened.
struct FidelityVerdict {
  struct Waits {
    double mean = 0;
    double p90 = 0;
    double p99 = 0;
  };

  std::string policy;
  /// Means over the cases.
  Waits real;
  Waits modelled;
  /// Whether the mean or the 90th percentile is off by more than a quarter and a minute.
  bool is_far = false;
  std::string text;
  /// The best policy waits less than really happened, but no less than the model does.
  bool shows_no_gain = false;
};

/// Returns nothing unless `as-ran` is compared with other policies.
std::optional<FidelityVerdict> judge_fidelity(const Comparison& comparison);

}  // namespace fedsched
