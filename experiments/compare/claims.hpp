// A study's figures and claims. Each seed is one sample, its mean over the cases, so that an interval covers
// the luck of training too.
#pragma once

#include <optional>

#include "experiments/compare/comparison.hpp"
#include "experiments/metrics/figures.hpp"
#include "experiments/metrics/interval.hpp"

namespace fedsched {

Interval figure_over_seeds(const Comparison& comparison, const FigureSpec& figure, std::size_t policy,
                           const std::vector<std::size_t>& cases);

struct ClaimResult {
  Claim claim;
  /// Divided by the figure of the policy that the claim is against, seed by seed. Nothing unless that is
  /// above 0.
  std::optional<Interval> ours;
  /// Whether the mean is within the claim's limits, if it has any.
  std::optional<bool> holds;
  /// Of the policies without a learned part, the best on this figure; empty if there is none.
  std::string strongest;
  Interval strongest_ratio;
};

std::vector<ClaimResult> check_claims(const Comparison& comparison);

}  // namespace fedsched
