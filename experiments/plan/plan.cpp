#include "experiments/plan/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <deque>

#include "common/base/parallel.hpp"
#include "common/base/text.hpp"
#include "experiments/replay/replay.hpp"
#include "experiments/replay/trial.hpp"

namespace fedsched {
namespace {

/// Around the answer, a few more federations show how the figure falls with the cost.
constexpr auto kCurveScales = std::to_array<double>({0.85, 0.93, 1.1, 1.25});

double period_of(const Workload& workload) {
  Time end = 0;
  for (const TraceJob& entry : workload.jobs)
    end = std::max(end, entry.job.submit + entry.least_completion());
  return to_seconds(std::max(end - workload.jobs.front().job.submit, kSecond));
}

/// Doubles the federation until that lets no more jobs run, and returns those that are still refused.
std::map<JobId, std::string> never_runnable(Case input, const SizeSpace& space) {
  std::int64_t largest_job = 1;
  for (const TraceJob& entry : input.workload.jobs)
    largest_job = std::max(largest_job, entry.job.instances());
  std::map<JobId, std::string> refusals = refusals_of(make_replay_input(input, 0));
  for (std::int64_t scale = 2; !refusals.empty() && scale < 2 * largest_job; scale *= 2) {
    std::optional<Federation> larger =
        space.federation_of(scaled(space.given_sizes(), static_cast<double>(scale)));
    if (!larger) break;
    input.federation = std::move(*larger);
    refusals = refusals_of(make_replay_input(input, 0));
  }
  return refusals;
}

/// An Evaluator replays one policy on the federations of a space.
class Evaluator {
 public:
  Evaluator(const Plan& plan, const SizeSpace& space, const Policy& policy, const PlanObserver& observer)
      : plan_(plan),
        space_(space),
        policy_(policy),
        observer_(observer),
        input_(plan.input),
        left_(plan.replays_each()) {}

  Appraisal evaluate(const Sizes& sizes) {
    observer_.poll();
    std::optional<Federation> federation = space_.federation_of(sizes);
    if (!federation || !suits_policy(*federation)) return {};
    input_.federation = std::move(*federation);
    if (refusals_of(make_replay_input(input_, plan_.seed)).size() > plan_.unschedulable.size()) return {};

    TrialOptions options;
    options.keep_history = false;
    options.observer = [&](const ReplayLog& /*log*/) { observer_.poll(); };
    const Metrics metrics = run_trial(input_, policy_, plan_.seed, options).metrics;
    advance(1);
    // Fixed and elastic nodes can be traded for each other only if both are paid for while they really work.
    const double hours =
        (space_.given().has_elastic_nodes() ? std::max(metrics.makespan, plan_.period) : plan_.period) / 3600;
    Appraisal outcome{.runs_all = true,
                      .meets_targets = true,
                      .nodes = static_cast<std::int64_t>(input_.federation.node_count())};
    outcome.cost = space_.given().has_prices()
                       ? (space_.fixed_rate(sizes) * hours) + metrics.elastic_nodes.cost
                       : space_.fixed_rate(sizes) + (metrics.elastic_nodes.node_hours / hours);
    for (const Target& target : plan_.targets)
      outcome.meets_targets &= outcome.figures.emplace_back(target.of(metrics)) <= target.seconds;
    return outcome;
  }

  /// Counts all the replays that were not needed.
  void finish() { advance(left_); }

 private:
  /// A model may have been trained for some number of clusters or nodes.
  [[nodiscard]] bool suits_policy(const Federation& federation) const {
    try {
      policy_.check(federation);
      return true;
    } catch (const InputError&) {
      return false;
    }
  }

  void advance(std::int64_t replays) {
    replays = std::min(replays, left_);
    left_ -= replays;
    observer_.advance(replays);
  }

  const Plan& plan_;
  const SizeSpace& space_;
  const Policy& policy_;
  const PlanObserver& observer_;
  Case input_;
  std::int64_t left_;
};

void gather(const SizeSpace& space, const FederationSearch& search, PolicyPlan& result) {
  if (const std::optional<Sizes>& best = search.best()) {
    result.federation = space.federation_of(*best);
    result.outcome = search.tried().at(*best);
  }
  result.given = search.tried().at(space.given_sizes());
  for (const auto& [sizes, outcome] : search.tried()) {
    if (outcome.runs_all) result.tried.push_back(outcome);
  }
  std::ranges::stable_sort(result.tried, {},
                           [](const Appraisal& each) { return std::pair(each.cost, each.figures.front()); });
}

}  // namespace

const PolicyPlan* Plan::best() const {
  const PolicyPlan* cheapest = nullptr;
  for (const PolicyPlan& each : policies) {
    if (each.federation && (cheapest == nullptr || each.outcome.cost < cheapest->outcome.cost))
      cheapest = &each;
  }
  return cheapest;
}

std::int64_t Plan::replays_each() const {
  constexpr std::int64_t kForScaling = 15;
  return FederationSearch::budget_for(SizeSpace(input.federation)) + kForScaling;
}

void run_plan(Plan& plan, std::size_t threads, const PlanObserver& observer) {
  const SizeSpace space(plan.input.federation);
  const Workload& workload = plan.input.workload;
  plan.period = period_of(workload);
  const std::map<JobId, std::string> refusals = never_runnable(plan.input, space);
  Amounts work;
  for (const TraceJob& entry : workload.jobs) {
    if (const auto refusal = refusals.find(entry.job.id); refusal != refusals.end()) {
      plan.unschedulable.push_back({entry.job.name, refusal->second});
    } else {
      work += entry.work();
    }
  }
  if (refusals.size() == workload.jobs.size())
    throw InputError(fmt::format("{}: no job fits any number of these nodes; in job {}, {}",
                                 printable(plan.input.name), quote(plan.unschedulable.front().job),
                                 plan.unschedulable.front().reason));
  const double load = dominant_share(work, plan.input.federation.capacity()) / plan.period;

  std::deque<Evaluator> evaluators;
  std::deque<FederationSearch> searches;
  for (const PolicyPlan& each : plan.policies) {
    Evaluator& evaluator = evaluators.emplace_back(plan, space, each.policy, observer);
    searches.emplace_back(space, [&evaluator](const Sizes& sizes) { return evaluator.evaluate(sizes); });
  }
  for_each_in_parallel(searches.size(), threads, [&](std::size_t i, const std::atomic<bool>& /*failed*/) {
    searches[i].consider(space.given_sizes());
    searches[i].run(std::max(load, 1.0));
    const Sizes found = searches[i].best().value_or(space.given_sizes());
    for (const double scale : kCurveScales) searches[i].consider(scaled(found, scale));
  });

  // Each policy also gets the others' answers, so that a lucky search does not pass for a better policy.
  std::vector<Sizes> answers;
  answers.reserve(searches.size());
  for (const FederationSearch& search : searches)
    answers.push_back(search.best().value_or(space.given_sizes()));
  for_each_in_parallel(searches.size(), threads, [&](std::size_t i, const std::atomic<bool>& /*failed*/) {
    for (const Sizes& sizes : answers) searches[i].consider(sizes);
    evaluators[i].finish();
  });
  for (std::size_t i = 0; i < searches.size(); ++i) gather(space, searches[i], plan.policies[i]);
}

}  // namespace fedsched
