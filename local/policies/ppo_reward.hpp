#pragma once

#include "common/resources.hpp"

namespace fedsched {

/// The reward of `ppo`, which is this project's choice: minus the mean share of its node that an instance
/// leaves idle, summed over `count` of them. Snug fits keep other nodes whole for the wide tasks that would
/// otherwise wait.
inline double placement_reward(const Resources& demand, std::int64_t count, const Resources& idle_before,
                               const Resources& capacity) {
  const auto instances = static_cast<double>(count);
  const Amounts left_on_average = to_amounts(idle_before) - (to_amounts(demand) * ((instances + 1) / 2));
  return -instances * mean_over(shares(left_on_average, capacity), capacity);
}

}  // namespace fedsched
