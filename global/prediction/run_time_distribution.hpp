#pragma once

#include <vector>

#include "common/base/time.hpp"

namespace fedsched {

/// A RunTimeDistribution says how long an instance of a task may run: some times, each with its probability.
class RunTimeDistribution {
 public:
  struct Outcome {
    Time time = 0;
    double weight = 0;
  };

  /// There must be an outcome, and the weights must be above 0. They need not sum to 1.
  explicit RunTimeDistribution(std::vector<Outcome> outcomes);

  /// The time that this share of the runs do not exceed.
  [[nodiscard]] Time quantile(double level) const { return quantile_beyond(-1, level); }
  /// The same among the runs that last longer than `elapsed`. If none does, a run is as likely as not to last
  /// as long again.
  [[nodiscard]] Time quantile_beyond(Time elapsed, double level) const;

 private:
  /// Ascending by time.
  std::vector<Outcome> outcomes_;
};

}  // namespace fedsched
