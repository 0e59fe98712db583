#include "cli/offline/training.hpp"

#include <fmt/format.h>

#include <chrono>

#include "cli/interrupt.hpp"
#include "cli/offline/comparison_runner.hpp"
#include "cli/options.hpp"
#include "common/base/process.hpp"
#include "common/inference/scorer.hpp"
#include "common/parse/quantity.hpp"
#include "common/scheduling/orders/hierrl.hpp"
#include "experiments/report/result_tables.hpp"
#include "global/controllers/q_learning.hpp"
#include "global/policies/learned_features.hpp"
#include "learning/training/holdout.hpp"
#include "learning/training/training.hpp"
#include "policy/shipped_models.hpp"

namespace fedsched {
namespace {

void print_point(const CurvePoint& point, std::int64_t episodes, bool best) {
  fmt::print(stderr, "episode {:>4} of {}   validation reward {:7.4f}   makespan {:>9}   mean JCT {:>9}{}\n",
             point.episode, episodes, point.validation_reward, describe_seconds(point.validation_makespan),
             describe_seconds(point.validation_mean_jct), best ? "   best so far" : "");
}

/// `--policy learned-jct` and `--policy learned --objective jct` mean the same.
const Objective& objective_of(const TrainRequest& request) {
  if (!request.objective.empty()) return find_objective(request.objective);
  const std::string preset = model_name(request.policy, kLearned);
  return find_objective(preset.starts_with("learned-") ? split(preset, "-").back() : "balanced");
}

TrainingPlan plan_of(const TrainRequest& request, const Arguments& arguments) {
  const Models models = load_models(request.models);
  TrainingPlan plan{parse_policy(with_controller(request.policy, request.controller), models),
                    request.episodes,
                    request.seed,
                    request.resume,
                    request.out,
                    command_line(arguments),
                    objective_of(request),
                    request.from_scratch,
                    request.settings};
  if (const std::string method = method_to_train(plan.policy); method != kLearned) {
    if (!request.objective.empty()) throw InputError("--objective is only for learned");
    if (request.from_scratch &&
        (method == "drs" || method == kQLearning || request.settings == Settings::kPaper))
      throw InputError("--from-scratch is only for methods with a shipped model; the others always start so");
  } else if (!models.contains(kLearned) && !models.contains(model_name(request.policy, kLearned))) {
    plan.policy.models[kLearned] = shipped_model(plan.objective.preset);
  }
  warn_of_unused_models({plan.policy.name}, request.models);
  if (request.input.workload.empty()) {
    if (!request.from_scratch && !models.contains(kLearned))
      throw InputError("--workload is required; see `fedsched train --help`");
    if (!request.case_flag.empty())
      throw InputError(request.case_flag + " needs --workload; synthetic cases bring their own settings");
  }
  for (const std::filesystem::path& output : {plan.out, plan.curve_file(), plan.checkpoint_file()}) {
    for (const std::filesystem::path& input : request.input.files()) refuse_overwriting(input, output);
    for (const auto& [name, file] : request.models) refuse_overwriting(file, output);
  }
  return plan;
}

void print_outcome(const TrainingResult& result, const TrainingPlan& plan, const std::string& method) {
  fmt::print("The best model is from episode {}: validation reward {:.4f}, against {:.4f} at the start.\n",
             result.best.episode, result.best.validation_reward, result.untrained.validation_reward);
  fmt::print("Learning curve: {}\nUse it with:    --policy {} --model {}\n", plan.curve_file().string(),
             shell_word(plan.policy.name),
             shell_word(model_name(plan.policy.name, method) + "=" + plan.out.string()));
  for (const auto& [part, model] : plan.policy.models) {
    if (part != method && !is_shipped(*model))
      fmt::print("                --model {}\n",
                 shell_word(model_name(plan.policy.name, part) + "=" + model->source));
  }
  if (method == kQLearning) fmt::print("Its table:      fedsched model {}\n", shell_word(plan.out.string()));
  if (result.best.episode == 0) {
    fmt::print(stderr,
               "fedsched: nothing was learned, so the model is the one that training started from. Try more "
               "episodes, or more jobs, clusters and nodes to choose among.\n");
  }
}

/// Returns whether the user interrupted it.
bool train_for_user(const Episodes& episodes, const TrainingPlan& plan, std::optional<Time> time_limit) {
  const std::string method = method_to_train(plan.policy);
  fmt::print(stderr, "Training {} within {}. Ctrl-C stops and keeps the best model.\n", method,
             plan.policy.parts());
  const auto start = std::chrono::steady_clock::now();
  const auto out_of_time = [&] {
    return time_limit && std::chrono::steady_clock::now() - start > std::chrono::microseconds(*time_limit);
  };
  const auto check_stop = [&] {
    stop_if_interrupted();
    if (out_of_time()) throw Interrupted();
  };
  catch_interrupts();
  TrainingResult result;
  try {
    result = train(episodes, plan, {check_stop, [&](const CurvePoint& point, bool best) {
                                      print_point(point, plan.episodes, best);
                                    }});
  } catch (const Interrupted&) {
    if (!out_of_time()) throw;
    throw std::runtime_error(
        "the time limit came before the first episode was validated, so nothing was written; raise "
        "--time-limit or lower --episode-jobs");
  }
  if (result.interrupted && out_of_time())
    fmt::print(stderr, "The time limit is reached; --resume goes on.\n");
  print_outcome(result, plan, method);
  return result.interrupted && !out_of_time();
}

void compare_on_holdout(const Case& last, const TrainingPlan& plan) {
  Policy tuned = plan.policy;
  tuned.models[kLearned] = std::make_shared<const Model>(load_model(plan.out));
  Comparison comparison = plan_holdout_comparison(last, tuned, plan.objective);
  fmt::print(stderr,
             "Comparing it on the jobs that were held back. The model is saved, so Ctrl-C loses nothing.\n");
  TrialOptions options;
  options.keep_history = false;
  run_for_user(comparison, options, available_cores());
  if (comparison.ran_nothing()) {
    fmt::print("\nNone of the last {} fits the federation, so there is no verdict.\n",
               describe(last.workload));
    return;
  }
  fmt::print("\nOn the last {}, which training never saw:\n\n{}{}\n\n{}", describe(last.workload),
             align(aggregates_table(comparison)), describe_method(comparison),
             describe_holdout_result(comparison, plan.objective));
}

/// Returns whether the user interrupted it.
bool train_as_requested(const TrainRequest& request, const TrainingPlan& plan) {
  constexpr Time kTuningLimit = 480 * kSecond;
  const std::string method = method_to_train(plan.policy);
  if (request.input.workload.empty()) {
    // HierRL is a method for the first family alone.
    const std::size_t families = method == kHierrl ? 1 : kFamilyNames.size();
    const bool is_general = method == kLearned && !kRouteFeatures.are_first_in(learned_start(plan));
    return train_for_user(is_general ? synthetic_mixture(plan.seed) : synthetic_families(plan.seed, families),
                          plan, request.time_limit);
  }
  const Case input = load_case(request.input);
  fmt::print(stderr, "{}\n", align(input_table(input), 2));
  const auto jobs_each = static_cast<std::size_t>(request.episode_jobs);
  if (method != kLearned)
    return train_for_user(windows_of(input, jobs_each, plan.seed), plan, request.time_limit);
  const Holdout parts = split_holdout(input);
  const bool interrupted = train_for_user(windows_of(parts.earlier, jobs_each, plan.seed), plan,
                                          request.time_limit.value_or(kTuningLimit));
  if (!interrupted) compare_on_holdout(parts.last, plan);
  return interrupted;
}

}  // namespace

void run_training(const TrainRequest& request, const Arguments& arguments) {
  if (train_as_requested(request, plan_of(request, arguments)))
    throw std::runtime_error("interrupted; the best model is kept, and --resume goes on");
}

}  // namespace fedsched
