// Aggregates sum up a comparison's trials for each policy, as means with confidence intervals.
//
// Times are averaged geometrically, so that a long case does not outweigh a short one. Intervals are over the
// cases when there are several, each case being its mean over the seeds; with one case they are over the
// seeds.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "experiments/compare/comparison.hpp"
#include "experiments/metrics/interval.hpp"

namespace fedsched {

/// A TimeAggregate is one policy's makespan or mean completion time: in seconds, and as ratios to the lower
/// bound and to the baseline.
struct TimeAggregate {
  Interval seconds;
  Interval over_bound;
  /// Paired: each sample is divided by the baseline's on the same case and seed.
  Interval over_baseline;
};

/// An Aggregate is one policy's row in the table of results.
struct Aggregate {
  TimeAggregate makespan;
  TimeAggregate mean_jct;
  Interval p99_jct;
  Interval mean_wait;
  /// The utilisation of the busiest resource.
  Interval utilization;
  Interval imbalance;
  Interval energy_kwh;
  Interval lost_work = {};
};

/// Returns an Aggregate for each policy, over the cases at these positions, or over all if `cases` is empty.
std::vector<Aggregate> aggregates(const Comparison& comparison, const std::vector<std::size_t>& cases = {});

/// The positions of the cases of each family that a suite names.
std::map<std::string, std::vector<std::size_t>> families(const Comparison& comparison);

/// A BestPolicy says which policy is best on one figure, and by how much.
struct BestPolicy {
  std::string figure;
  std::string winner;
  /// The verdict in whole sentences, which name the winner.
  std::string text;
};

/// Returns the best policy for makespan, for mean completion time and, if several policies meet steady
/// arrivals in every case, for mean wait.
std::vector<BestPolicy> best_policies(const Comparison& comparison);

/// A sentence for each policy whose model gave an unusable output, and one if the policy service failed.
std::vector<std::string> fallback_warnings(const Comparison& comparison);

/// Returns a sentence that says what the means and intervals are taken over.
std::string describe_method(const Comparison& comparison);

}  // namespace fedsched
