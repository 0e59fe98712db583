// These functions compute a study's figures, and check the claims of published papers against them. Each seed
// is one sample, its mean over the cases, so that an interval also covers the randomness of training.
#pragma once

#include <optional>

#include "experiments/compare/comparison.hpp"
#include "experiments/metrics/figures.hpp"
#include "experiments/metrics/interval.hpp"

namespace fedsched {

Interval figure_over_seeds(const Comparison& comparison, const FigureSpec& figure, std::size_t policy,
                           const std::vector<std::size_t>& cases);

/// A ClaimResult is a published claim together with our measurement of it.
struct ClaimResult {
  Claim claim;
  /// The policy's figure divided, seed by seed, by that of the policy that the claim is against (by 1 if
  /// there is none). Nothing unless every divisor is above 0.
  std::optional<Interval> ours;
  /// Whether the mean is within the claim's limits, if it has any.
  std::optional<bool> holds;
  /// The best policy on this figure among those without a learned part; empty if there is none.
  std::string strongest;
  Interval strongest_ratio;
};

std::vector<ClaimResult> check_claims(const Comparison& comparison);

}  // namespace fedsched
