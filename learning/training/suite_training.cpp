#include "learning/training/suite_training.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "common/base/parallel.hpp"
#include "common/inference/scorer.hpp"
#include "learning/service/policy_service.hpp"
#include "learning/training/training.hpp"
#include "policy/shipped_models.hpp"

namespace fedsched {
namespace {

/// One model to train.
struct TrainingRun {
  std::size_t training;
  std::size_t seed;
  /// The cases that the model is for.
  std::vector<std::size_t> cases;
};

struct TrainedPolicy {
  Policy policy;
  Checkpoint state;
  std::map<std::string, double> rivals;
};

std::vector<TrainingRun> training_runs_of(const Comparison& comparison) {
  std::vector<TrainingRun> runs;
  for (std::size_t training = 0; training < comparison.study.trainings.size(); ++training) {
    const TrainingSpec& spec = comparison.study.trainings[training];
    const std::vector<std::size_t> cases = comparison.cases_in(spec.serves);
    for (std::size_t seed = 0; seed < comparison.seeds.size(); ++seed) {
      if (spec.on.empty()) {
        for (const std::size_t input : cases) runs.push_back({training, seed, {input}});
      } else {
        runs.push_back({training, seed, cases});
      }
    }
  }
  return runs;
}

Episodes episodes_for(const Comparison& comparison, const TrainingRun& run,
                      const std::vector<Case>& sources) {
  const std::uint64_t seed = comparison.seeds[run.seed];
  if (sources.empty()) return the_same_each_time(comparison.cases[run.cases.front()], seed);
  const auto jobs = static_cast<std::size_t>(comparison.study.trainings[run.training].episode_jobs);
  std::vector<Episodes> each;
  each.reserve(sources.size());
  for (const Case& source : sources) each.push_back(windows_of(source, jobs, seed));
  return in_turn(std::move(each));
}

TrainedPolicy train_one(const Comparison& comparison, const TrainingRun& run,
                        const std::vector<Case>& sources,
                        const std::function<void(std::int64_t)>& on_progress) {
  const TrainingSpec& spec = comparison.study.trainings[run.training];
  TrainingPlan plan;
  plan.policy = comparison.policies[comparison.position_of(spec.policy)];
  plan.episodes = spec.episodes;
  plan.seed = comparison.seeds[run.seed];
  plan.command = comparison.command;
  plan.settings = spec.settings;
  plan.from_scratch = spec.from_scratch;
  const std::string method = method_to_train(plan.policy);
  if (!spec.objective.empty()) {
    if (method != kLearned) throw InputError(quote(spec.policy) + " takes no objective; only learned does");
    plan.objective = find_objective(spec.objective);
    plan.policy.models[kLearned] = shipped_model(plan.objective.preset);
  }
  if (spec.online && method != "ppo")
    throw InputError(quote(spec.policy) + " cannot train online; only ppo can");

  const Episodes episodes = episodes_for(comparison, run, sources);
  std::int64_t done = 0;
  const TrainingObserver observer{[&] { on_progress(0); },
                                  [&](const CurvePoint& point, bool /*best*/) {
                                    on_progress(point.episode - std::exchange(done, point.episode));
                                  }};
  TrainingResult result = train(episodes, plan, observer);
  if (result.interrupted) throw Interrupted();
  TrainedPolicy trained{plan.policy, std::move(result.state), {}};
  for (const Policy& baseline : comparison.policies) {
    if (baseline.learned_parts().empty())
      trained.rivals[baseline.name] = validation_reward(episodes, plan, baseline, observer);
  }
  if (spec.online) {
    // A service has no best model to go back to.
    trained.policy.own_service = [weights = trained.state.learner, seed = plan.seed] {
      const auto service = std::make_shared<PolicyService>(seed);
      service->restore(weights);
      return link_to(service);
    };
  } else {
    trained.policy.models[method] =
        std::make_shared<const Model>(decode_model(trained.state.best_model, "the model of " + spec.policy));
  }
  for (const std::size_t input : run.cases) trained.policy.check(comparison.cases[input].federation);
  return trained;
}

LearningCurve curve_of(const TrainingSpec& spec, const std::vector<const TrainedPolicy*>& results) {
  LearningCurve curve{
      "Training " + spec.policy + (spec.serves.empty() ? "" : " for " + join(spec.serves, "; ")),
      spec.policy,
      {},
      {},
      {}};
  for (const CurvePoint& point : results.front()->state.curve) curve.episodes.push_back(point.episode);
  for (const TrainedPolicy* trained : results) {
    std::vector<double>& rewards = curve.rewards.emplace_back();
    for (const CurvePoint& point : trained->state.curve) rewards.push_back(point.validation_reward);
    for (const auto& [name, reward] : trained->rivals)
      curve.rivals[name] += reward / static_cast<double>(results.size());
  }
  return curve;
}

}  // namespace

std::int64_t episodes_to_train(const Comparison& comparison) {
  std::int64_t total = 0;
  for (const TrainingRun& run : training_runs_of(comparison))
    total += comparison.study.trainings[run.training].episodes;
  return total;
}

std::map<std::string, std::string> train_for_comparison(
    Comparison& comparison, std::size_t threads, const std::function<void(std::int64_t)>& on_progress) {
  const std::vector<TrainingSpec>& specs = comparison.study.trainings;
  std::vector<std::vector<Case>> sources(specs.size());
  for (std::size_t i = 0; i < specs.size(); ++i)
    std::ranges::transform(specs[i].on, std::back_inserter(sources[i]), load_case);
  const std::vector<TrainingRun> runs = training_runs_of(comparison);
  std::vector<TrainedPolicy> results(runs.size());
  for_each_in_parallel(runs.size(), threads, [&](std::size_t i, const std::atomic<bool>& failed) {
    results[i] = train_one(comparison, runs[i], sources[runs[i].training], [&](std::int64_t episodes) {
      if (failed) throw Interrupted();
      on_progress(episodes);
    });
  });

  std::map<std::string, std::string> files;
  std::vector<std::vector<const TrainedPolicy*>> by_training(specs.size());
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const auto& [training, seed, cases] = runs[i];
    const TrainingSpec& spec = specs[training];
    by_training[training].push_back(&results[i]);
    for (const std::size_t input : cases)
      comparison.trained[comparison.position(input, comparison.position_of(spec.policy), seed)] =
          results[i].policy;
    const std::string own = spec.on.empty() ? fmt::format("-case{}", cases.front() + 1) : "";
    if (!spec.online)
      files[fmt::format("train{}{}-seed{}.model", training + 1, own, comparison.seeds[seed])] =
          results[i].state.best_model;
  }
  for (std::size_t i = 0; i < specs.size(); ++i) {
    if (specs[i].episodes > 0) comparison.curves.push_back(curve_of(specs[i], by_training[i]));
  }
  return files;
}

}  // namespace fedsched
