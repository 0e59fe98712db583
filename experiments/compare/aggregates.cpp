#include "experiments/compare/aggregates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "common/parse/quantity.hpp"

namespace fedsched {
namespace {

using Measure = double (*)(const Metrics&);

struct Criterion {
  const char* name;
  Measure log_value;
  /// Null for a figure that has no lower bound, and is told only as a saving.
  Measure log_bound;
};

constexpr Criterion kMakespan = {"makespan", [](const Metrics& m) { return log_time(m.makespan); },
                                 [](const Metrics& m) { return log_time(m.bounds.makespan); }};
constexpr Criterion kMeanJct = {"mean completion time", [](const Metrics& m) { return log_time(m.mean_jct); },
                                [](const Metrics& m) { return log_time(m.bounds.mean_jct); }};
constexpr Criterion kMeanWait = {"mean wait", [](const Metrics& m) { return std::log1p(m.mean_wait); },
                                 nullptr};

class Sampler {
 public:
  Sampler(const Comparison& comparison, const std::vector<std::size_t>& cases)
      : comparison_(comparison), cases_(cases.empty() ? comparison.cases_in({}) : cases) {}

  [[nodiscard]] std::vector<double> samples(std::size_t policy, Measure measure) const {
    if (cases_.size() == 1) return by_seed(cases_.front(), policy, measure);
    std::vector<double> values(cases_.size());
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = mean_interval(by_seed(cases_[i], policy, measure)).mean;
    return values;
  }

  [[nodiscard]] Interval ratio(std::size_t policy, Measure log_value, std::size_t other,
                               Measure log_other) const {
    std::vector<double> values = samples(policy, log_value);
    std::ranges::transform(values, samples(other, log_other), values.begin(), std::minus<>());
    return geometric_interval(values);
  }

  [[nodiscard]] TimeAggregate figure(std::size_t policy, const Criterion& criterion) const {
    return {geometric_interval(samples(policy, criterion.log_value)),
            ratio(policy, criterion.log_value, policy, criterion.log_bound),
            ratio(policy, criterion.log_value, comparison_.baseline, criterion.log_value)};
  }

 private:
  [[nodiscard]] std::vector<double> by_seed(std::size_t input, std::size_t policy, Measure measure) const {
    std::vector<double> values(comparison_.seeds.size());
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] = measure(comparison_.trial(input, policy, i).metrics);
    return values;
  }

  const Comparison& comparison_;
  std::vector<std::size_t> cases_;
};

std::string describe_saving(const Interval& ratio, const std::string& rival) {
  if (ratio.low == 1 && ratio.high == 1) return fmt::format("the same as {}'s", rival);
  const std::string saving = fmt::format("{:.1f}% below {}'s", 100 * (1 - ratio.mean), rival);
  if (!ratio.known) return saving + " (one run, so no interval)";
  if (ratio.high - ratio.low < 1e-12) return saving + " (the same in every sample)";
  return fmt::format("{} (95% confidence interval {:.1f}% to {:.1f}%{})", saving, 100 * (1 - ratio.high),
                     100 * (1 - ratio.low), ratio.excludes(1) ? "" : ", so the lead is not clear");
}

BestPolicy best_policy(const Comparison& comparison, const Criterion& criterion) {
  const Sampler sampler(comparison, {});
  std::vector<double> means;
  means.reserve(comparison.policies.size());
  while (means.size() < comparison.policies.size())
    means.push_back(geometric_interval(sampler.samples(means.size(), criterion.log_value)).mean);
  std::vector<std::size_t> ranking(means.size());
  std::iota(ranking.begin(), ranking.end(), 0);
  std::ranges::stable_sort(ranking, {},
                           [&](std::size_t i) { return std::pair(means[i], i != comparison.baseline); });
  const std::size_t best = ranking.front();
  const auto lead_over = [&](std::size_t rival) {
    return describe_saving(sampler.ratio(best, criterion.log_value, rival, criterion.log_value),
                           comparison.policies[rival].name);
  };

  const std::string& winner = comparison.policies[best].name;
  std::string text = fmt::format(fmt::runtime(means.size() > 1 ? "{} has the lowest {}" : "{} has a {}"),
                                 winner, criterion.name);
  if (criterion.log_bound != nullptr)
    text += (means.size() > 1 ? ": " : " of ") + describe_seconds(means[best]);
  if (best != comparison.baseline) text += ", " + lead_over(comparison.baseline);
  text += ".";
  if (criterion.log_bound != nullptr)
    text += fmt::format(" That is {:.2f} times the lower bound.",
                        sampler.figure(best, criterion).over_bound.mean);
  if (means.size() > 1 && ranking[1] != comparison.baseline)
    text += " Against the runner-up, it is " + lead_over(ranking[1]) + ".";
  return {criterion.name, winner, text};
}

}  // namespace

std::vector<Aggregate> aggregates(const Comparison& comparison, const std::vector<std::size_t>& cases) {
  const Sampler sampler(comparison, cases);
  std::vector<Aggregate> table;
  table.reserve(comparison.policies.size());
  for (std::size_t policy = 0; policy < comparison.policies.size(); ++policy) {
    table.push_back(
        {sampler.figure(policy, kMakespan), sampler.figure(policy, kMeanJct),
         geometric_interval(sampler.samples(policy, [](const Metrics& m) { return log_time(m.p99_jct); })),
         mean_interval(sampler.samples(policy, [](const Metrics& m) { return m.mean_wait; })),
         mean_interval(sampler.samples(policy, [](const Metrics& m) { return m.utilization.largest(); })),
         mean_interval(sampler.samples(policy, [](const Metrics& m) { return m.imbalance; })),
         mean_interval(sampler.samples(policy, [](const Metrics& m) { return m.energy_kwh; })),
         mean_interval(sampler.samples(policy, [](const Metrics& m) { return m.lost_work; }))});
  }
  return table;
}

std::map<std::string, std::vector<std::size_t>> families(const Comparison& comparison) {
  std::map<std::string, std::vector<std::size_t>> members;
  for (std::size_t i = 0; i < comparison.cases.size(); ++i) {
    if (!comparison.cases[i].family.empty()) members[comparison.cases[i].family].push_back(i);
  }
  return members;
}

std::vector<BestPolicy> best_policies(const Comparison& comparison) {
  std::vector best = {best_policy(comparison, kMakespan), best_policy(comparison, kMeanJct)};
  const auto is_steady = [](const Trial& trial) { return trial.metrics.has_steady_arrivals(); };
  if (comparison.policies.size() > 1 && std::ranges::all_of(comparison.trials, is_steady))
    best.push_back(best_policy(comparison, kMeanWait));
  return best;
}

std::vector<std::string> fallback_warnings(const Comparison& comparison) {
  std::vector<std::string> warnings;
  comparison.for_each_trial([&](const Case& /*input*/, const Policy& policy, const Trial& trial) {
    if (!trial.metrics.fell_back) return;
    const std::string warning =
        policy.name +
        (policy.learned_parts().empty()
             ? ": a plugin chose nothing that it was offered, so it fell back to a heuristic"
             : ": the model's output was not a number, so it fell back to a heuristic; train it again");
    if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
  });
  Counts all;
  for (const Trial& trial : comparison.trials) all += trial.metrics.counts;
  if (all[Count::kServiceUnreachable] + all[Count::kServiceErrors] > 0) {
    warnings.push_back(fmt::format(
        "the policy service answered {}, was unreachable or late {} and answered wrongly {}; `weighted` "
        "decided alone then, and in {} after that",
        counted(all[Count::kServiceAnswers], "time"), counted(all[Count::kServiceUnreachable], "time"),
        counted(all[Count::kServiceErrors], "time"), counted(all[Count::kServiceSkipped], "turn")));
  }
  return warnings;
}

std::string describe_method(const Comparison& comparison) {
  const std::string seeds = counted(std::ssize(comparison.seeds), "seed");
  if (comparison.packs())
    return "Means over " + seeds + ", each of which gives all placers the same pods in the same order.";
  if (comparison.cases.size() > 1) {
    return fmt::format(
        "Geometric means over {} cases and {}. The 95% intervals are over the cases, paired by case.",
        comparison.cases.size(), seeds);
  }
  if (comparison.seeds.size() == 1) return fmt::format("One run with seed {}.", comparison.seeds.front());
  return fmt::format(
      "Geometric means over {}. The 95% intervals are paired by seed; they cover random choices and noisy "
      "estimates on this one workload, not other workloads.",
      seeds);
}

}  // namespace fedsched
