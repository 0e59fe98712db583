#pragma once

#include <span>
#include <vector>

#include "experiments/replay/replay_log.hpp"
#include "traces/workload.hpp"

namespace fedsched {

/// Balance measures how evenly a federation's clusters and resources are used. Its members are the terms of
/// RLSK's reward; the formulas are this project's choice.
struct Balance {
  /// The mean over the federation's resources.
  double utilization = 0;
  /// Standard deviations: between the clusters' utilisations, and between a cluster's resources.
  double between = 0;
  double within = 0;

  [[nodiscard]] double reward() const { return utilization - (0.5 * (between + within)); }
};

Balance balance_of(std::span<const Resources> used, std::span<const Resources> capacities);

/// Returns the time until which a good policy has work for the whole federation: the later of the last
/// submission and the time that the work needs. It is the same for every policy.
Time busy_until(const Workload& workload, const Federation& federation);

/// A BalanceCurve records the Balance over the time of a replay.
class BalanceCurve {
 public:
  explicit BalanceCurve(const Federation& federation);

  void add(const ReplayLog& log);
  /// The mean from `from` until `until`, which must be later. The balance is 0 before the first sample.
  [[nodiscard]] Balance mean(Time from, Time until) const;

 private:
  struct Point {
    Time time;
    Balance value;
    /// Each term x seconds up to `time`.
    Balance sum;
  };

  [[nodiscard]] Balance sum_until(Time time) const;

  std::vector<Resources> capacities_;
  std::vector<Resources> used_;
  std::vector<Point> points_;
};

}  // namespace fedsched
