// What a comparison's trials add up to.
//
// Times are averaged geometrically, so that a long case does not outweigh a short one. Intervals are over the
// cases when there are several, each case being its mean over the seeds; with one case they are over the
// seeds.
#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "experiments/compare/comparison.hpp"
#include "experiments/metrics/interval.hpp"

namespace fedsched {

/// One policy's result on makespan or on mean completion time.
struct TimeAggregate {
  Interval seconds;
  Interval over_bound;
  /// Paired: each sample is divided by the baseline's on the same case and seed.
  Interval over_baseline;
};

struct Aggregate {
  TimeAggregate makespan;
  TimeAggregate mean_jct;
  Interval p99_jct;
  Interval mean_wait;
  /// Of the busiest resource.
  Interval utilization;
  Interval imbalance;
  Interval energy_kwh;
  Interval lost_work = {};
};

/// By policy, over the cases at these positions, or over all.
std::vector<Aggregate> aggregates(const Comparison& comparison, const std::vector<std::size_t>& cases = {});

/// The positions of the cases of each family that a suite names.
std::map<std::string, std::vector<std::size_t>> families(const Comparison& comparison);

/// Which policy is best on one figure, and by how much.
struct BestPolicy {
  std::string figure;
  std::string winner;
  /// Whole sentences, which name the winner.
  std::string text;
};

/// For makespan, then for mean completion time.
std::array<BestPolicy, 2> best_policies(const Comparison& comparison);

/// A sentence for each policy whose model gave an unusable output, and one if the policy service failed.
std::vector<std::string> fallback_warnings(const Comparison& comparison);

/// What the means and intervals are over.
std::string describe_method(const Comparison& comparison);

}  // namespace fedsched
