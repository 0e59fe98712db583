#include "experiments/compare/verdicts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"
#include "experiments/compare/fidelity.hpp"

namespace fedsched {
namespace {

/// A difference that a report would show as 0.0%.
constexpr double kNegligible = 0.0005;

bool has_steady_arrivals(const Comparison& comparison) {
  return std::ranges::all_of(comparison.trials,
                             [](const Trial& trial) { return trial.metrics.has_steady_arrivals(); });
}

std::vector<const Criterion*> deciding_criteria(const Comparison& comparison) {
  std::vector<const Criterion*> criteria = {&kMeanJct};
  if (!has_steady_arrivals(comparison)) criteria.insert(criteria.begin(), &kMakespan);
  const bool cost_varies =
      comparison.federations.size() > 1 ||
      std::ranges::any_of(comparison.cases,
                          [](const Case& input) { return input.federation.has_elastic_nodes(); }) ||
      std::ranges::any_of(comparison.policies,
                          [](const Policy& policy) { return !policy.controller.empty(); });
  const auto is_priced = [](const Case& input) { return input.federation.has_prices(); };
  if (cost_varies && std::ranges::all_of(comparison.inputs(), is_priced)) criteria.push_back(&kCost);
  return criteria;
}

/// "a", "a and b", "a, b and c".
std::string listing(std::vector<std::string> items) {
  if (items.size() < 2) return join(items, "");
  const std::string last = std::move(items.back());
  items.pop_back();
  return join(items, ", ") + " and " + last;
}

/// "its mean wait is 12.0% lower (5.0 min against 5.7 min)".
std::string describe_difference(const Comparison& comparison, const Criterion& criterion, std::size_t policy,
                                std::size_t other) {
  const double ratio = ratio_of(comparison, criterion, policy, other).mean;
  if (std::abs(ratio - 1) < kNegligible) return fmt::format("its {} is the same", criterion.name);
  const std::string change =
      ratio > 11 ? "far higher"
                 : fmt::format("{:.1f}% {}", 100 * std::abs(ratio - 1), ratio < 1 ? "lower" : "higher");
  // Over several cases, the ratio of two plain means would tell another story.
  if (comparison.cases.size() > 1) return fmt::format("its {} is {}", criterion.name, change);
  return fmt::format("its {} is {} ({} against {})", criterion.name, change,
                     describe_value(criterion, mean_of(comparison, criterion, policy).mean),
                     describe_value(criterion, mean_of(comparison, criterion, other).mean));
}

/// The policies that have a value for the figure, from the lowest up, and in the order of `overall` if equal.
std::vector<std::size_t> sorted_by(const Comparison& comparison, const Criterion& criterion,
                                   std::vector<std::size_t> overall) {
  std::erase_if(overall, [&](std::size_t policy) { return !can_compete(comparison, criterion, policy); });
  std::vector<double> ratios(comparison.policies.size());
  for (const std::size_t policy : overall)
    ratios[policy] = ratio_of(comparison, criterion, policy, overall.front()).mean;
  std::ranges::stable_sort(overall, {},
                           [&](std::size_t policy) { return std::llround(1e9 * std::log(ratios[policy])); });
  return overall;
}

/// Says on which other figures a policy loses, and to whom. It is empty if there are none.
std::string describe_price(const Comparison& comparison, std::size_t policy,
                           const std::vector<const Criterion*>& criteria,
                           const std::vector<std::size_t>& overall) {
  constexpr double kWorthSaying = 1.01;
  std::vector<std::string> losses;
  for (const Criterion* criterion : criteria) {
    if (!can_compete(comparison, *criterion, policy)) continue;
    const std::size_t best = sorted_by(comparison, *criterion, overall).front();
    if (ratio_of(comparison, *criterion, policy, best).mean < kWorthSaying) continue;
    losses.push_back(fmt::format("against {}, {}", comparison.label(best),
                                 describe_difference(comparison, *criterion, policy, best)));
  }
  return losses.empty() ? "" : " The price: " + join(losses, "; ") + ".";
}

std::string describe_saving(const Interval& ratio, const std::string& rival) {
  if (ratio.low == 1 && ratio.high == 1) return fmt::format("the same as {}'s", rival);
  const std::string saving = fmt::format("{:.1f}% below {}'s", 100 * (1 - ratio.mean), rival);
  if (!ratio.known) return saving + " (one run, so no interval)";
  if (ratio.high - ratio.low < 1e-12) return saving + " (the same in every sample)";
  return fmt::format("{} (95% confidence interval {:.1f}% to {:.1f}%{})", saving, 100 * (1 - ratio.high),
                     100 * (1 - ratio.low), ratio.excludes(1) ? "" : ", so the lead is not clear");
}

BestPolicy best_policy(const Comparison& comparison, const Criterion& criterion,
                       const std::vector<std::size_t>& overall) {
  const std::vector<std::size_t> order = sorted_by(comparison, criterion, overall);
  const std::size_t best = order.front();
  const std::string winner = comparison.label(best);
  const double mean = mean_of(comparison, criterion, best).mean;
  const auto lead_over = [&](std::size_t rival) {
    return describe_saving(ratio_of(comparison, criterion, best, rival), comparison.label(rival));
  };
  const bool compares = order.size() > 1;
  const bool ties = compares && ratio_of(comparison, criterion, order[1], best).mean < 1 + 1e-9;

  std::string text = fmt::format("{} {} {}", winner,
                                 ties       ? "ties for the lowest"
                                 : compares ? "has the lowest"
                                            : "has a",
                                 criterion.name);
  if (criterion.log_bound != nullptr || !compares)
    text +=
        (compares ? ": " : " of ") + (&criterion == &kCost ? describe_cost(mean) : describe_seconds(mean));
  if (best != comparison.baseline && can_compete(comparison, criterion, comparison.baseline))
    text += ", " + lead_over(comparison.baseline);
  text += ".";
  if (criterion.log_bound != nullptr)
    text +=
        fmt::format(" That is {:.2f} times the lower bound.", over_bound(comparison, criterion, best).mean);
  if (compares && order[1] != comparison.baseline)
    text += " Against the runner-up, it is " + lead_over(order[1]) + ".";

  std::vector<const Criterion*> others = deciding_criteria(comparison);
  std::erase(others, &criterion);
  for (const Criterion* other : others) {
    const std::size_t base = comparison.baseline;
    if (best != base && can_compete(comparison, *other, base) && can_compete(comparison, *other, best) &&
        ratio_of(comparison, *other, best, base).mean > 1.01)
      text += fmt::format(" But against {}, {}.", comparison.label(base),
                          describe_difference(comparison, *other, best, base));
  }
  if (best != overall.front()) text += describe_price(comparison, best, others, {overall.front(), best});
  return {criterion.name, winner, describe_value(criterion, mean), text};
}

}  // namespace

std::string describe_cost(double cost) {
  return cost < 1000 ? fmt::format("{:.2f}", cost) : with_commas(std::llround(cost));
}

std::string describe_value(const Criterion& criterion, double value) {
  return &criterion == &kCost ? describe_cost(value) : describe_span(value);
}

std::vector<const Criterion*> shown_criteria(const Comparison& comparison) {
  std::vector<const Criterion*> criteria = {&kMakespan, &kMeanJct, &kMeanWait};
  if (comparison.has_prices()) criteria.push_back(&kCost);
  return criteria;
}

bool is_known(const Comparison& comparison, const Criterion& criterion, std::size_t policy) {
  const std::vector<std::size_t> cases = comparison.cases_in({});
  return &criterion != &kCost || std::ranges::all_of(cases, [&](std::size_t input) {
    return comparison.trial(input, policy, 0).metrics.knows_cost &&
           comparison.case_at(input, policy).federation.has_prices();
  });
}

bool is_comparable(const Comparison& comparison, std::size_t policy) {
  const auto metrics_of = [&](std::size_t each) -> const Metrics& {
    return comparison.trial(0, each, 0).metrics;
  };
  if (comparison.policies[policy].is_as_ran()) {
    constexpr double kOverfull = 1.1;
    return comparison.policies.size() == 1 || metrics_of(policy).utilization.largest() < kOverfull;
  }
  for (std::size_t other = 0; other < comparison.policies.size() && comparison.federations.size() > 1;
       ++other) {
    if (!comparison.policies[other].is_as_ran() &&
        metrics_of(other).unschedulable.size() < metrics_of(policy).unschedulable.size())
      return false;
  }
  return true;
}

bool can_compete(const Comparison& comparison, const Criterion& criterion, std::size_t policy) {
  return is_known(comparison, criterion, policy) && is_comparable(comparison, policy);
}

std::vector<std::size_t> ranking(const Comparison& comparison, const std::vector<std::size_t>& cases) {
  const std::vector<const Criterion*> criteria = deciding_criteria(comparison);
  const std::size_t count = comparison.policies.size();
  std::vector<std::tuple<bool, std::size_t, std::int64_t, bool>> keys;
  for (std::size_t policy = 0; policy < count; ++policy) {
    double score = 0;
    bool lacks_figure = !is_comparable(comparison, policy);
    for (const Criterion* criterion : criteria) {
      lacks_figure |= !is_known(comparison, *criterion, policy);
      score += std::log(ratio_of(comparison, *criterion, policy, comparison.baseline, cases).mean);
    }
    // All policies on one federation refuse the same jobs.
    const std::size_t peer =
        comparison.policies[policy].is_as_ran() && count > 1 ? (policy == 0 ? 1 : 0) : policy;
    keys.emplace_back(lacks_figure, comparison.trial(0, peer, 0).metrics.unschedulable.size(),
                      std::llround(1e9 * score), policy != comparison.baseline);
  }
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t policy) { return keys[policy]; });
  return order;
}

Recommendation recommend(const Comparison& comparison) {
  const std::vector<std::size_t> overall = ranking(comparison);
  const std::size_t best = overall.front();
  const std::vector<const Criterion*> deciding = deciding_criteria(comparison);
  std::vector<std::string> names;
  names.reserve(deciding.size());
  for (const Criterion* criterion : deciding) names.emplace_back(criterion->name);
  std::string text =
      fmt::format("{} {}: it has the {} {}.", best == comparison.baseline ? "Keep" : "Choose",
                  comparison.label(best), names.size() > 1 ? "best balance of" : "lowest", listing(names));

  const std::size_t rival = best == comparison.baseline ? overall[1] : comparison.baseline;
  std::vector<const Criterion*> criteria = shown_criteria(comparison);
  if (has_steady_arrivals(comparison)) std::erase(criteria, &kMakespan);
  std::vector<std::string> differences;
  for (const Criterion* criterion : criteria) {
    if (can_compete(comparison, *criterion, best) && can_compete(comparison, *criterion, rival))
      differences.push_back(describe_difference(comparison, *criterion, best, rival));
  }
  text += differences.empty()
              ? fmt::format(" No saving against {} can be stated, since that does not fit its nodes.",
                            comparison.label(rival))
              : fmt::format(" Against {}, {}.", comparison.label(rival), listing(differences));
  if (const std::optional<FidelityVerdict> fidelity = judge_fidelity(comparison);
      fidelity && fidelity->shows_no_gain)
    text += fmt::format(
        " But our model of your present scheduler, {}, waits no longer, so no gain in wait is shown.",
        fidelity->policy);
  const auto nodes_of = [&](std::size_t policy) {
    return static_cast<std::int64_t>(comparison.case_at(0, policy).federation.node_count());
  };
  if (const std::int64_t more = nodes_of(best) - nodes_of(rival); more != 0)
    text += fmt::format(" It has {} {}.", counted(std::abs(more), "node"), more > 0 ? "more" : "fewer");

  criteria.push_back(&kWorstWait);
  const std::string price = describe_price(comparison, best, criteria, overall);
  text += price.empty() ? " No other is more than 1% better on any of these, or on the worst wait." : price;
  const auto is_clear = [&](const Criterion* criterion) {
    const Interval ratio = ratio_of(comparison, *criterion, best, overall[1]);
    return ratio.mean < 1 - kNegligible && (!ratio.known || ratio.excludes(1));
  };
  if (std::ranges::none_of(deciding, is_clear))
    text += fmt::format(" Its lead over {} is not clear.", comparison.label(overall[1]));
  return {best, text};
}

std::vector<BestPolicy> best_policies(const Comparison& comparison) {
  const std::vector<std::size_t> overall = ranking(comparison);
  std::vector<BestPolicy> best;
  for (const Criterion* criterion : shown_criteria(comparison)) {
    if (criterion == &kMeanWait && (overall.size() == 1 || !has_steady_arrivals(comparison))) continue;
    if (std::ranges::any_of(overall,
                            [&](std::size_t policy) { return can_compete(comparison, *criterion, policy); }))
      best.push_back(best_policy(comparison, *criterion, overall));
  }
  return best;
}

}  // namespace fedsched
