#include "experiments/metrics/interval.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "common/base/time.hpp"

namespace fedsched {
namespace {

/// The 97.5th percentile of Student's t.
double critical_t(std::size_t freedom) {
  constexpr auto kFew =
      std::to_array({12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228});
  if (freedom <= kFew.size()) return kFew[freedom - 1];
  const auto n = static_cast<double>(freedom);  // the series in 1/n is good to three decimals from here on
  return 1.95996 + (2.37227 / n) + (2.82250 / (n * n)) + (2.55585 / (n * n * n));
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
