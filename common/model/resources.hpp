// Resources and Amounts are vectors of CPU, memory, GPU and any named resources. Resources are exact integers
// and decide what fits; Amounts are real numbers for shares and scores.
#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "common/model/named_amounts.hpp"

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
  using Named = NamedAmounts<std::int64_t>;

  std::int64_t cpu = 0;
  std::int64_t memory = 0;
  std::int64_t gpu = 0;
  /// In whole units, such as devices or bytes.
  Named named = {};

  [[nodiscard, gnu::always_inline]] bool fits_in(const Resources& room) const {
    return cpu <= room.cpu && memory <= room.memory && gpu <= room.gpu && named.within(room.named);
  }

  Resources& operator+=(const Resources& other) {
    cpu += other.cpu;
    memory += other.memory;
    gpu += other.gpu;
    named += other.named;
    return *this;
  }
  Resources& operator-=(const Resources& other) {
    cpu -= other.cpu;
    memory -= other.memory;
    gpu -= other.gpu;
    named -= other.named;
    return *this;
  }
  friend Resources operator+(const Resources& a, const Resources& b) {
    return {a.cpu + b.cpu, a.memory + b.memory, a.gpu + b.gpu, a.named + b.named};
  }
  friend Resources operator-(const Resources& a, const Resources& b) {
    return {a.cpu - b.cpu, a.memory - b.memory, a.gpu - b.gpu, a.named - b.named};
  }
  friend Resources operator*(const Resources& a, std::int64_t n) {
    return {a.cpu * n, a.memory * n, a.gpu * n, a.named * n};
  }
  /// The order is lexicographic, for use as a key. It says nothing about fitting.
  friend auto operator<=>(const Resources&, const Resources&) = default;
};

inline Resources least_of(const Resources& a, const Resources& b) {
  return {std::min(a.cpu, b.cpu), std::min(a.memory, b.memory), std::min(a.gpu, b.gpu),
          a.named.with(b.named, Resources::Named::least)};
}
inline Resources most_of(const Resources& a, const Resources& b) {
  return {std::max(a.cpu, b.cpu), std::max(a.memory, b.memory), std::max(a.gpu, b.gpu),
          a.named.with(b.named, Resources::Named::most)};
}
inline bool is_negative(const Resources& amounts) { return least_of(amounts, {}) != Resources(); }

/// Keeps only the named resources that `names` lists.
template <class Vector>
Vector only_named_in(Vector amounts, const Resources& names) {
  amounts.named = amounts.named.transformed(
      [&names](const std::string& name, auto amount) { return names.named.lists(name) ? amount : 0; });
  return amounts;
}

/// How many times the demand fits into `amount`, up to `most`. GPU device boundaries are ignored.
inline std::int64_t times_within(const Resources& demand, const Resources& amount, std::int64_t most) {
  if (!demand.fits_in(amount)) return 0;
  if (demand.cpu > 0) most = std::min(most, amount.cpu / demand.cpu);
  if (demand.memory > 0) most = std::min(most, amount.memory / demand.memory);
  for (const auto& [name, each] : demand.named.entries()) most = std::min(most, amount.named[name] / each);
  return demand.gpu > 0 ? std::min(most, amount.gpu / demand.gpu) : most;
}

/// How many instances of this demand an empty node holds, up to `most`.
inline std::int64_t times_on_empty_node(const Resources& demand, const Resources& capacity,
                                        std::int64_t most) {
  if (demand.gpu > 0 && demand.gpu < kDevice)
    most = std::min(most, capacity.gpu / kDevice * (kDevice / demand.gpu));
  return times_within(demand, capacity, most);
}

/// The resources that have no entry among the named ones.
inline constexpr std::size_t kResourceCount = 3;
inline constexpr std::array<const char*, kResourceCount> kResourceNames = {"cpu", "memory", "gpu"};
inline constexpr std::array kResourceFields = {&Resources::cpu, &Resources::memory, &Resources::gpu};

/// Amounts hold a real number for each resource: shares, work (amount x seconds), or sums too large for an
/// integer. Amounts inform policies. Whether something fits is decided on `Resources` alone.
struct Amounts {
  using Named = NamedAmounts<double>;

  std::array<double, kResourceCount> of{};
  Named named = {};

  double& operator[](std::size_t resource) { return of[resource]; }
  double operator[](std::size_t resource) const { return of[resource]; }
  [[nodiscard]] double largest() const {
    double most = std::max({of[0], of[1], of[2]});
    for (const auto& [name, amount] : named.entries()) most = std::max(most, amount);
    return most;
  }
  /// Of CPU, memory and GPU alone, as `dot` is.
  [[nodiscard]] double sum() const { return of[0] + of[1] + of[2]; }

  Amounts& operator+=(const Amounts& other) {
    of = {of[0] + other[0], of[1] + other[1], of[2] + other[2]};
    named += other.named;
    return *this;
  }
  Amounts& operator-=(const Amounts& other) {
    of = {of[0] - other[0], of[1] - other[1], of[2] - other[2]};
    named -= other.named;
    return *this;
  }
  friend Amounts operator+(const Amounts& a, const Amounts& b) {
    return {{a[0] + b[0], a[1] + b[1], a[2] + b[2]}, a.named + b.named};
  }
  friend Amounts operator-(const Amounts& a, const Amounts& b) {
    return {{a[0] - b[0], a[1] - b[1], a[2] - b[2]}, a.named - b.named};
  }
  friend Amounts operator*(const Amounts& a, double k) {
    return {{a[0] * k, a[1] * k, a[2] * k}, a.named * k};
  }
  friend bool operator==(const Amounts&, const Amounts&) = default;
};

inline Amounts to_amounts(const Resources& r) {
  return {
      {static_cast<double>(r.cpu), static_cast<double>(r.memory), static_cast<double>(r.gpu)},
      r.named.transformed<double>([](const std::string& /*name*/, std::int64_t amount) { return amount; })};
}

inline Resources rounded_down(const Amounts& a) {
  return {
      static_cast<std::int64_t>(a[0]), static_cast<std::int64_t>(a[1]), static_cast<std::int64_t>(a[2]),
      a.named.transformed<std::int64_t>([](const std::string& /*name*/, double amount) { return amount; })};
}

inline Amounts least_of(const Amounts& a, const Amounts& b) {
  return {{std::min(a[0], b[0]), std::min(a[1], b[1]), std::min(a[2], b[2])},
          a.named.with(b.named, Amounts::Named::least)};
}
inline Amounts most_of(const Amounts& a, const Amounts& b) {
  return {{std::max(a[0], b[0]), std::max(a[1], b[1]), std::max(a[2], b[2])},
          a.named.with(b.named, Amounts::Named::most)};
}
inline Amounts at_least_zero(const Amounts& a) { return most_of(a, {}); }

inline double dot(const Amounts& a, const Amounts& b) {
  return (a[0] * b[0]) + (a[1] * b[1]) + (a[2] * b[2]);
}

/// Divides each amount by its capacity; 0 where there is no capacity.
inline Amounts shares(const Amounts& amounts, const Resources& capacity) {
  const auto share = [](double amount, std::int64_t whole) {
    return whole > 0 ? amount / static_cast<double>(whole) : 0;
  };
  return {
      {share(amounts[0], capacity.cpu), share(amounts[1], capacity.memory), share(amounts[2], capacity.gpu)},
      amounts.named.transformed([share, &capacity](const std::string& name, double amount) {
        return share(amount, capacity.named[name]);
      })};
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
