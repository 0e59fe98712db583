#pragma once

#include <span>
#include <vector>

#include "experiments/replay/log.hpp"

namespace fedsched {

/// RLSK's reward for a moment: overall utilisation, less the imbalance between clusters, less the imbalance
/// between the resources within a cluster. The formulas are this project's choice. Utilisation is the mean
/// over the federation's resources; the imbalances are standard deviations, and each counts half.
double rlsk_reward(std::span<const Resources> used, std::span<const Resources> capacities);

/// That reward over the time of a replay.
class RewardCurve {
 public:
  explicit RewardCurve(const Federation& federation);

  void add(const ReplayLog& log);
  /// Its mean from `from` until `until`, which is later. It is 0 before the first sample.
  [[nodiscard]] double mean(Time from, Time until) const;

 private:
  struct Point {
    Time time;
    double reward;
    /// Reward x seconds up to `time`.
    double sum;
  };

  [[nodiscard]] double sum_until(Time time) const;

  std::vector<Resources> capacities_;
  std::vector<Resources> used_;
  std::vector<Point> points_;
};

}  // namespace fedsched
