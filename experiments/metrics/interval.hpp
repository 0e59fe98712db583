#pragma once

#include <span>

namespace fedsched {

/// An Interval is a sample's mean with its 95% confidence interval, by Student's t.
struct Interval {
  double mean = 0;
  /// False for a sample of one value, which gives no interval.
  bool known = false;
  double low = 0;
  double high = 0;

  [[nodiscard]] bool excludes(double value) const { return known && (value < low || high < value); }
};

/// The natural logarithm of a time. A time of 0, from instances that take none, counts as one tick of the
/// clock.
double log_time(double seconds);

/// The arithmetic mean of one or more values.
Interval mean_interval(std::span<const double> values);
/// The geometric mean of one or more values, given their logarithms.
Interval geometric_interval(std::span<const double> logarithms);

}  // namespace fedsched
