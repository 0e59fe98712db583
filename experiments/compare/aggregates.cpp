#include "experiments/compare/aggregates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace fedsched {
namespace {

using Measure = Criterion::Measure;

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

}  // namespace

// NOLINTBEGIN(bugprone-throwing-static-initialization): the lambdas are stored, not called
constinit const Criterion kMakespan = {"makespan", [](const Metrics& m) { return m.makespan; },
                                       [](const Metrics& m) { return log_time(m.makespan); },
                                       [](const Metrics& m) { return log_time(m.bounds.makespan); }};
constinit const Criterion kMeanJct = {"mean completion time", [](const Metrics& m) { return m.mean_jct; },
                                      [](const Metrics& m) { return log_time(m.mean_jct); },
                                      [](const Metrics& m) { return log_time(m.bounds.mean_jct); }};
constinit const Criterion kMeanWait = {"mean wait", [](const Metrics& m) { return m.mean_wait; },
                                       [](const Metrics& m) { return std::log1p(m.mean_wait); }};
constinit const Criterion kWorstWait = {"worst wait", [](const Metrics& m) { return m.worst_wait; },
                                        [](const Metrics& m) { return std::log1p(m.worst_wait); }};
constinit const Criterion kCost = {"cost", [](const Metrics& m) { return m.nodes.cost; },
                                   [](const Metrics& m) { return std::log(std::max(m.nodes.cost, 0.01)); }};
// NOLINTEND(bugprone-throwing-static-initialization)

Interval mean_of(const Comparison& comparison, const Criterion& criterion, std::size_t policy,
                 const std::vector<std::size_t>& cases) {
  const Sampler sampler(comparison, cases);
  return criterion.log_bound != nullptr ? geometric_interval(sampler.samples(policy, criterion.log_value))
                                        : mean_interval(sampler.samples(policy, criterion.value));
}

Interval ratio_of(const Comparison& comparison, const Criterion& criterion, std::size_t policy,
                  std::size_t other, const std::vector<std::size_t>& cases) {
  Interval ratio = Sampler(comparison, cases).ratio(policy, criterion.log_value, other, criterion.log_value);
  if (criterion.log_bound != nullptr || (cases.empty() ? comparison.cases.size() : cases.size()) > 1)
    return ratio;
  // For one case the two means are shown, and the ratio must be theirs even where one is nearly 0.
  const double whole = mean_of(comparison, criterion, other, cases).mean;
  if (whole <= 0) return ratio;
  constexpr double kLeast = 1e-9;
  const double correction =
      std::max(mean_of(comparison, criterion, policy, cases).mean / whole, kLeast) / ratio.mean;
  for (double* const value : {&ratio.mean, &ratio.low, &ratio.high}) *value *= correction;
  return ratio;
}

Interval over_bound(const Comparison& comparison, const Criterion& criterion, std::size_t policy,
                    const std::vector<std::size_t>& cases) {
  return Sampler(comparison, cases).ratio(policy, criterion.log_value, policy, criterion.log_bound);
}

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
         mean_interval(sampler.samples(policy, [](const Metrics& m) { return m.lost_work; })),
         mean_interval(sampler.samples(policy, [](const Metrics& m) { return m.p90_wait; })),
         mean_interval(sampler.samples(policy, kCost.value))});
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
