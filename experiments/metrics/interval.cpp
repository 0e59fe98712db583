#include "experiments/metrics/interval.hpp"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/base/time.hpp"

namespace fedsched {
namespace {

/// The 97.5th percentile of Student's t, which bounds a two-sided interval of 95%.
double critical_t(std::size_t degrees_of_freedom) {
  return boost::math::quantile(boost::math::students_t(static_cast<double>(degrees_of_freedom)), 0.975);
}

}  // namespace

double log_time(double seconds) { return std::log(std::max(seconds, to_seconds(1))); }

Interval mean_interval(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  if (values.size() < 2) return {mean, false, mean, mean};
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  const double margin = critical_t(values.size() - 1) * std::sqrt(squares / (count - 1) / count);
  return {mean, true, mean - margin, mean + margin};
}

Interval geometric_interval(std::span<const double> logarithms) {
  const Interval logs = mean_interval(logarithms);
  return {std::exp(logs.mean), logs.known, std::exp(logs.low), std::exp(logs.high)};
}

}  // namespace fedsched
