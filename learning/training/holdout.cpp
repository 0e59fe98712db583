#include "learning/training/holdout.hpp"

#include <fmt/format.h>

#include "common/inference/scorer.hpp"
#include "experiments/compare/aggregates.hpp"
#include "learning/training/episodes.hpp"
#include "policy/shipped_models.hpp"

namespace fedsched {
namespace {

// Positions among the policies of the hold-out comparison.
constexpr std::size_t kNew = 0;
constexpr std::size_t kShipped = 1;
constexpr std::ptrdiff_t kFirstHeuristic = 2;

}  // namespace

Holdout split_holdout(const Case& input) {
  constexpr std::size_t kFewest = 15;
  const std::size_t all = input.workload.jobs.size();
  if (all < kFewest) {
    throw InputError(
        fmt::format("{}: {} jobs are too few to train on some and judge on others; give at least {}",
                    printable(input.name), all, kFewest));
  }
  const std::size_t earlier = all - (all / 5);
  return {slice(input, 0, earlier), slice(input, earlier, all - earlier)};
}

Comparison plan_holdout_comparison(const Case& last, Policy tuned, const Objective& objective) {
  constexpr std::int64_t kManyInstances = 1'000'000;
  Comparison comparison;
  comparison.cases = {last};
  comparison.seeds = {1, 2, 3, 4, 5};
  if (last.workload.instances() > kManyInstances) comparison.seeds.resize(2);
  Policy shipped = tuned;
  shipped.models[kLearned] = shipped_model(objective.preset);
  shipped.name = "shipped model";
  tuned.name = "new model";
  comparison.policies = {std::move(tuned), std::move(shipped)};
  comparison.baseline = kShipped;
  for (const char* name : {"least-load", "ray", "least-load/shortest/best-fit",
                           "least-work/shortest/best-fit", "least-work/longest/best-fit",
                           "late/shortest/best-fit", "late/longest/best-fit", "easy-plus", "smallest-area"}) {
    comparison.policies.push_back(parse_policy(name));
  }
  return comparison;
}

std::string describe_holdout_result(const Comparison& comparison, const Objective& objective) {
  std::vector<double> rewards(comparison.policies.size());
  for (std::size_t i = 0; i < comparison.trials.size(); ++i) {
    rewards[i / comparison.seeds.size()] += objective.reward(comparison.trials[i].metrics);
  }
  const auto best_heuristic = static_cast<std::size_t>(
      std::max_element(rewards.begin() + kFirstHeuristic, rewards.end()) - rewards.begin());
  const std::vector<Aggregate> table = aggregates(comparison);
  const auto against = [&](std::size_t baseline, const std::string& title) {
    const auto change = [&](TimeAggregate Aggregate::* figure) {
      return 100 * (((table[kNew].*figure).seconds.mean / (table[baseline].*figure).seconds.mean) - 1);
    };
    const char* const outcome = rewards[kNew] > rewards[baseline] ? "better" : "no better";
    return fmt::format(
        "Against {}, the new model is {} for this objective: makespan {:+.1f}%, mean completion time "
        "{:+.1f}%.\n",
        title, outcome, change(&Aggregate::makespan), change(&Aggregate::mean_jct));
  };
  return against(kShipped, "the shipped model") +
         against(best_heuristic, "the best heuristic, " + comparison.policies[best_heuristic].name);
}

}  // namespace fedsched
