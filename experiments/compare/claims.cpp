#include "experiments/compare/claims.hpp"

#include <algorithm>
#include <cmath>

namespace fedsched {
namespace {

std::vector<double> by_seed(const Comparison& comparison, const FigureSpec& figure, std::size_t policy,
                            const std::vector<std::size_t>& cases) {
  std::vector<double> means(comparison.seeds.size());
  for (std::size_t seed = 0; seed < means.size(); ++seed) {
    for (const std::size_t input : cases) {
      const double value = figure.of(comparison.trial(input, policy, seed).metrics);
      means[seed] += (figure.is_time ? log_time(value) : value) / static_cast<double>(cases.size());
    }
    if (figure.is_time) means[seed] = std::exp(means[seed]);
  }
  return means;
}

ClaimResult check_claim(const Comparison& comparison, const Claim& claim) {
  const FigureSpec& figure = find_figure(claim.figure);
  const std::vector<std::size_t> cases = comparison.cases_in(claim.in);
  const std::vector<double> other =
      claim.against.empty()
          ? std::vector<double>(comparison.seeds.size(), 1)
          : by_seed(comparison, figure, comparison.position_of(claim.against),
                    claim.against_in.empty() ? cases : comparison.cases_in(claim.against_in));
  const auto ratio = [&](std::size_t policy) {
    std::vector<double> values = by_seed(comparison, figure, policy, cases);
    std::ranges::transform(values, other, values.begin(), std::divides<>());
    return mean_interval(values);
  };

  ClaimResult result{claim, std::nullopt, std::nullopt, {}, {}};
  if (std::ranges::min(other) <= 0) return result;
  const double mean = result.ours.emplace(ratio(comparison.position_of(claim.policy))).mean;
  if (claim.at_most || claim.at_least)
    result.holds = mean <= claim.at_most.value_or(mean) && mean >= claim.at_least.value_or(mean);
  double best = 0;
  for (std::size_t policy = 0; policy < comparison.policies.size(); ++policy) {
    if (!comparison.policies[policy].learned_parts().empty()) continue;
    const double merit =
        figure_over_seeds(comparison, figure, policy, cases).mean * (figure.higher_is_better ? 1 : -1);
    if (!result.strongest.empty() && merit <= best) continue;
    best = merit;
    result.strongest = comparison.policies[policy].name;
    result.strongest_ratio = ratio(policy);
  }
  return result;
}

}  // namespace

Interval figure_over_seeds(const Comparison& comparison, const FigureSpec& figure, std::size_t policy,
                           const std::vector<std::size_t>& cases) {
  return mean_interval(by_seed(comparison, figure, policy, cases));
}

std::vector<ClaimResult> check_claims(const Comparison& comparison) {
  std::vector<ClaimResult> result;
  result.reserve(comparison.study.claims.size());
  for (const Claim& claim : comparison.study.claims) result.push_back(check_claim(comparison, claim));
  return result;
}

}  // namespace fedsched
