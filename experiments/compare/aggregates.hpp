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

/// A Criterion is a figure by which policies are compared. Lower is better.
struct Criterion {
  using Measure = double (*)(const Metrics&);

  const char* name;
  Measure value;
  /// Ratios are taken of this. For a figure that may be 0, it is the logarithm of a little more.
  Measure log_value;
  /// Null for a figure that has no lower bound.
  Measure log_bound = nullptr;
};

extern const Criterion kMakespan;
extern const Criterion kMeanJct;
extern const Criterion kMeanWait;
extern const Criterion kWorstWait;
extern const Criterion kCost;

// These three are taken over the cases at the given positions, or over all if there are none.

/// The geometric mean of a figure that has a bound, and the arithmetic mean of any other.
Interval mean_of(const Comparison& comparison, const Criterion& criterion, std::size_t policy,
                 const std::vector<std::size_t>& cases = {});
/// Paired: each of the policy's samples is divided by the other's on the same case and seed.
Interval ratio_of(const Comparison& comparison, const Criterion& criterion, std::size_t policy,
                  std::size_t other, const std::vector<std::size_t>& cases = {});
Interval over_bound(const Comparison& comparison, const Criterion& criterion, std::size_t policy,
                    const std::vector<std::size_t>& cases = {});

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
  Interval p90_wait = {};
  Interval cost = {};
};

/// Returns an Aggregate for each policy, over the cases at these positions, or over all if `cases` is empty.
std::vector<Aggregate> aggregates(const Comparison& comparison, const std::vector<std::size_t>& cases = {});

/// The positions of the cases of each family that a suite names.
std::map<std::string, std::vector<std::size_t>> families(const Comparison& comparison);

/// A sentence for each policy whose model gave an unusable output, and one if the policy service failed.
std::vector<std::string> fallback_warnings(const Comparison& comparison);

/// Returns a sentence that says what the means and intervals are taken over.
std::string describe_method(const Comparison& comparison);

}  // namespace fedsched
