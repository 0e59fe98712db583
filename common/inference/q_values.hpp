// These helpers are shared by the methods that act on Q-values: rlsk, drs, hierrl and q-learning.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "common/base/error.hpp"
#include "common/base/random.hpp"

namespace fedsched {

/// Demands and estimates span five orders of magnitude, so they enter a network as logarithms. The result is
/// 0 at 0 and 1 at `unit`.
inline float compress(double value, double unit) {
  constexpr double kRange = 1000;
  return static_cast<float>(std::log1p(kRange * value / unit) / std::log1p(kRange));
}

/// The allowed action with the highest value. Ties go to the first.
inline std::size_t best_allowed_action(std::span<const float> values, const std::vector<bool>& allowed) {
  std::size_t best = allowed.size();
  for (std::size_t action = 0; action < allowed.size(); ++action) {
    if (allowed[action] && (best == allowed.size() || values[action] > values[best])) best = action;
  }
  require(best < allowed.size(), "some action is allowed");
  return best;
}

inline std::size_t random_allowed_action(const std::vector<bool>& allowed, Random& random) {
  std::vector<float> noise(allowed.size());
  for (float& value : noise) value = static_cast<float>(random.uniform());
  return best_allowed_action(noise, allowed);
}

/// A Choice is one decision that is put to a Q-network. `state` is either one row, for a network with an
/// output for each action, or one row for each action, for a network with one output.
struct Choice {
  std::vector<float> state;
  std::vector<bool> allowed;
};

}  // namespace fedsched
