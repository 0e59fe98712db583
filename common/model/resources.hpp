// Resources and Amounts are vectors of CPU, memory and GPU. Resources are exact integers and decide what
// fits; Amounts are real numbers for shares and scores.
#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>

namespace fedsched {

/// One whole core, in milli-cores.
inline constexpr std::int64_t kCore = 1000;
inline constexpr std::int64_t kMebibyte = std::int64_t{1} << 20;
inline constexpr std::int64_t kGibibyte = std::int64_t{1} << 30;
/// One whole GPU, in milli-GPUs.
inline constexpr std::int64_t kDevice = 1000;

/// A set of one node's GPUs, with a bit for each device number.
using DeviceSet = std::uint64_t;
inline constexpr int kMaxDevices = 64;

/// Stands for "no limit" on a number of instances.
inline constexpr std::int32_t kAnyNumber = std::numeric_limits<std::int32_t>::max();

/// Resources are a demand, a capacity or a room, in milli-cores, bytes and milli-GPUs.
///
/// A GPU demand is a fraction of one device or a whole number of devices. A node's *room* is what one
/// instance could still get there, so its `gpu` counts the idle devices or, when there are none, the most
/// that is free on any one device. That makes `demand.fits_in(room)` exact for both kinds of demand.
struct Resources {
  std::int64_t cpu = 0;
  std::int64_t memory = 0;
  std::int64_t gpu = 0;

  [[nodiscard]] bool fits_in(const Resources& room) const {
    return cpu <= room.cpu && memory <= room.memory && gpu <= room.gpu;
  }

  Resources& operator+=(const Resources& other) { return *this = *this + other; }
  Resources& operator-=(const Resources& other) { return *this = *this - other; }
  friend Resources operator+(const Resources& a, const Resources& b) {
    return {a.cpu + b.cpu, a.memory + b.memory, a.gpu + b.gpu};
  }
  friend Resources operator-(const Resources& a, const Resources& b) {
    return {a.cpu - b.cpu, a.memory - b.memory, a.gpu - b.gpu};
  }
  friend Resources operator*(const Resources& a, std::int64_t n) {
    return {a.cpu * n, a.memory * n, a.gpu * n};
  }
  /// The order is lexicographic, for use as a key. It says nothing about fitting.
  friend auto operator<=>(const Resources&, const Resources&) = default;
};

inline Resources least_of(const Resources& a, const Resources& b) {
  return {std::min(a.cpu, b.cpu), std::min(a.memory, b.memory), std::min(a.gpu, b.gpu)};
}

inline Resources most_of(const Resources& a, const Resources& b) {
  return {std::max(a.cpu, b.cpu), std::max(a.memory, b.memory), std::max(a.gpu, b.gpu)};
}

/// How many times the demand fits into `amount`, up to `most`. GPU device boundaries are ignored.
inline std::int64_t times_within(const Resources& demand, const Resources& amount, std::int64_t most) {
  if (!demand.fits_in(amount)) return 0;
  if (demand.cpu > 0) most = std::min(most, amount.cpu / demand.cpu);
  if (demand.memory > 0) most = std::min(most, amount.memory / demand.memory);
  return demand.gpu > 0 ? std::min(most, amount.gpu / demand.gpu) : most;
}

/// How many instances of this demand an empty node holds, up to `most`.
inline std::int64_t times_on_empty_node(const Resources& demand, const Resources& capacity,
                                        std::int64_t most) {
  if (demand.gpu > 0 && demand.gpu < kDevice)
    most = std::min(most, capacity.gpu / kDevice * (kDevice / demand.gpu));
  return times_within(demand, capacity, most);
}

inline constexpr std::size_t kResourceCount = 3;
inline constexpr std::array<const char*, kResourceCount> kResourceNames = {"cpu", "memory", "gpu"};
inline constexpr std::array kResourceFields = {&Resources::cpu, &Resources::memory, &Resources::gpu};

/// Amounts hold a real number for each resource: shares, work (amount x seconds), or sums too large for an
/// integer. Amounts inform policies. Whether something fits is decided on `Resources` alone.
struct Amounts {
  std::array<double, kResourceCount> of{};

  double& operator[](std::size_t resource) { return of[resource]; }
  double operator[](std::size_t resource) const { return of[resource]; }
  [[nodiscard]] double largest() const { return std::max({of[0], of[1], of[2]}); }
  [[nodiscard]] double sum() const { return of[0] + of[1] + of[2]; }

  Amounts& operator+=(const Amounts& other) { return *this = *this + other; }
  Amounts& operator-=(const Amounts& other) { return *this = *this - other; }
  friend Amounts operator+(const Amounts& a, const Amounts& b) {
    return {{a[0] + b[0], a[1] + b[1], a[2] + b[2]}};
  }
  friend Amounts operator-(const Amounts& a, const Amounts& b) {
    return {{a[0] - b[0], a[1] - b[1], a[2] - b[2]}};
  }
  friend Amounts operator*(const Amounts& a, double k) { return {{a[0] * k, a[1] * k, a[2] * k}}; }
  friend bool operator==(const Amounts&, const Amounts&) = default;
};

inline Amounts to_amounts(const Resources& r) {
  return {{static_cast<double>(r.cpu), static_cast<double>(r.memory), static_cast<double>(r.gpu)}};
}

inline Amounts at_least_zero(const Amounts& a) {
  return {{std::max(a[0], 0.0), std::max(a[1], 0.0), std::max(a[2], 0.0)}};
}

inline double dot(const Amounts& a, const Amounts& b) {
  return (a[0] * b[0]) + (a[1] * b[1]) + (a[2] * b[2]);
}

/// Divides each amount by its capacity; 0 where there is no capacity.
inline Amounts shares(const Amounts& amounts, const Resources& capacity) {
  const Amounts whole = to_amounts(capacity);
  Amounts result;
  for (std::size_t r = 0; r < kResourceCount; ++r) result[r] = whole[r] > 0 ? amounts[r] / whole[r] : 0;
  return result;
}

inline Amounts shares(const Resources& amounts, const Resources& capacity) {
  return shares(to_amounts(amounts), capacity);
}

/// The largest of the shares, as in Dominant Resource Fairness.
inline double dominant_share(const Amounts& amounts, const Resources& capacity) {
  return shares(amounts, capacity).largest();
}

inline double dominant_share(const Resources& amounts, const Resources& capacity) {
  return shares(amounts, capacity).largest();
}

/// The mean of `values` over the resources that `capacity` has.
inline double mean_over(const Amounts& values, const Resources& capacity) {
  const Amounts present = shares(capacity, capacity);
  return present.sum() > 0 ? dot(values, present) / present.sum() : 0;
}

}  // namespace fedsched
