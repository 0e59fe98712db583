#pragma once

#include <algorithm>

#include "common/resources.hpp"

namespace fedsched {

/// The idle share that a node cannot use, because its scarcest resource runs out first; summed over the
/// resources.
inline double stranded_share(const Resources& idle, const Resources& capacity) {
  const Amounts free = shares(idle, capacity);
  const Amounts present = shares(capacity, capacity);
  const double scarcest = 1 - dominant_share(capacity - idle, capacity);
  return dot(free, present) - (scarcest * present.sum());
}

/// The reward of `ppo`, which is this project's choice: how much `count` instances lower their node's
/// stranded share, in units of one instance's size. With two resources it lies between -1 and 1 for each
/// instance.
inline double placement_reward(const Resources& demand, std::int64_t count, const Resources& idle_before,
                               const Resources& capacity) {
  const double size = dominant_share(demand, capacity);
  const double gain =
      stranded_share(idle_before, capacity) - stranded_share(idle_before - demand * count, capacity);
  return size > 0 ? gain / size : 0;
}

}  // namespace fedsched
