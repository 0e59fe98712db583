// These functions compute the reward that `fedsched train` gives the placements of `ppo`.
#pragma once

#include <algorithm>

#include "common/model/resources.hpp"

namespace fedsched {

/// The idle share that a node cannot use, because its scarcest resource runs out first; summed over the
/// resources.
inline double stranded_share(const Resources& idle, const Resources& capacity) {
  const Amounts free = shares(idle, capacity);
  const Amounts present = shares(capacity, capacity);
  const double scarcest = 1 - dominant_share(capacity - idle, capacity);
  return dot(free, present) - (scarcest * present.sum());
}

/// The reward of `ppo`, which is this project's choice: how much `count` instances lower the square of their
/// node's stranded share, in units of one instance's size. Without the square, the rewards would add up to
/// the workload's own imbalance wherever it was put; with it, mixing complementary tasks on a node pays.
inline double placement_reward(const Resources& demand, std::int64_t count, const Resources& idle_before,
                               const Resources& capacity) {
  const double size = dominant_share(demand, capacity);
  const double before = stranded_share(idle_before, capacity);
  const double after = stranded_share(idle_before - demand * count, capacity);
  return size > 0 ? ((before * before) - (after * after)) / size : 0;
}

}  // namespace fedsched
