#pragma once

#include <span>

namespace fedsched {

/// A mean with its 95% confidence interval, by Student's t.
struct Interval {
  double mean = 0;
  /// From a single value there is no interval.
  bool known = false;
  double low = 0;
  double high = 0;

  [[nodiscard]] bool excludes(double value) const { return known && (value < low || high < value); }
};

/// A time of 0, from instances that take none, counts as the clock's tick so that it has a logarithm.
double log_time(double seconds);

/// Both need at least one value.
Interval mean_interval(std::span<const double> values);
/// The geometric mean of the values whose logarithms these are.
Interval geometric_interval(std::span<const double> logarithms);

}  // namespace fedsched
