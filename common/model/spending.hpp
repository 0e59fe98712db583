#pragma once

#include "common/model/resources.hpp"

namespace fedsched {

/// Spending is what runs have reserved over time, and what that has cost. It also serves as a rate, for each
/// second.
struct Spending {
  double core_seconds = 0;
  double gpu_seconds = 0;
  double cost = 0;

  /// The rate of one run. `price` is for each hour.
  static Spending rate_of(const Resources& demand, double price) {
    return {static_cast<double>(demand.cpu) / kCore, static_cast<double>(demand.gpu) / kDevice, price / 3600};
  }

  Spending& operator+=(const Spending& more) { return *this = *this + more; }
  friend Spending operator+(const Spending& a, const Spending& b) {
    return {a.core_seconds + b.core_seconds, a.gpu_seconds + b.gpu_seconds, a.cost + b.cost};
  }
  friend Spending operator*(const Spending& a, double factor) {
    return {a.core_seconds * factor, a.gpu_seconds * factor, a.cost * factor};
  }
  friend Spending operator-(const Spending& a, const Spending& b) { return a + (b * -1); }
  friend bool operator==(const Spending&, const Spending&) = default;
};

}  // namespace fedsched
