#include "learning/training/training.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "common/base/files.hpp"
#include "common/base/parallel.hpp"
#include "common/base/process.hpp"
#include "common/base/random.hpp"
#include "common/base/version.hpp"
#include "common/inference/decider.hpp"
#include "common/inference/scorer.hpp"
#include "common/scheduling/orders/hierrl.hpp"
#include "experiments/metrics/metrics_recorder.hpp"
#include "global/controllers/q_learning.hpp"
#include "learning/methods/heuristic_start.hpp"
#include "learning/methods/learner.hpp"
#include "policy/feature_sets.hpp"
#include "policy/shipped_models.hpp"

namespace fedsched {
namespace {

constexpr std::int64_t kEpisodesPerValidation = 5;

bool has_settings(const std::string& method) {
  return method == "rlsk" || method == "drs" || method == kQLearning;
}

/// Identifies what a run trains, and on what. Checkpoints store it, so a change here stops them from
/// resuming. `start_hash` stands in for the hash of the model that is being tuned.
std::uint64_t run_digest(const Episodes& episodes, const TrainingPlan& plan, const std::string& method,
                         std::optional<std::uint64_t> start_hash = std::nullopt) {
  Policy as_named = plan.policy;
  as_named.models.clear();
  std::uint64_t digest =
      derive_seed(plan.seed, as_named.parts() + method + plan.objective.name, episodes.digest);
  if (plan.settings == Settings::kRevised) digest = derive_seed(digest, "revised");
  for (const auto& [name, model] : plan.policy.models) {
    if (name == method && (method != kLearned || plan.from_scratch)) continue;
    digest =
        derive_seed(digest, name == kLearned && start_hash ? *start_hash : stable_hash(encode_model(*model)));
  }
  return digest;
}

/// Whether a checkpoint is of this run, though it may have begun with the model that the first release
/// shipped.
bool is_same_run(std::uint64_t saved, const Episodes& episodes, const TrainingPlan& plan,
                 const std::string& method) {
  constexpr std::uint64_t kFirstShippedHash = 0xdbf9ba7607cd90c4;
  return saved == run_digest(episodes, plan, method) ||
         saved == run_digest(episodes, plan, method, kFirstShippedHash);
}

/// Fills in the plan's settings, if its method has any.
TrainingPlan with_settings(const Episodes& episodes, TrainingPlan plan) {
  const std::string method = method_to_train(plan.policy);
  if (!has_settings(method) && plan.settings)
    throw InputError(quote(method) + " has no settings to choose from; only rlsk, drs and q-learning do");
  if (!has_settings(method) || plan.settings) return plan;
  plan.settings = Settings::kPaper;
  if (!plan.resume || !is_same_run(load_checkpoint(plan.checkpoint_file()).setup, episodes, plan, method))
    plan.settings = Settings::kRevised;
  return plan;
}

std::unique_ptr<Learner> make_learner(const Episodes& episodes, const TrainingPlan& plan,
                                      const std::string& method) {
  const std::uint64_t seed = derive_seed(plan.seed, "weights");
  const Settings settings = plan.settings.value_or(Settings::kRevised);
  if (method == "rlsk")
    return make_rlsk_learner(episodes.validation.front().input.federation.clusters.size(), settings, seed);
  if (method == "ppo") return make_ppo_learner(seed);
  if (method == "drs") return make_drs_learner(episodes.validation.front().input.federation, settings, seed);
  if (method == kHierrl) return make_hierrl_learner(plan.policy, seed);
  if (method == kQLearning) return make_control_learner(settings);
  return make_learned_learner(plan.policy, learned_start(plan), plan.objective);
}

class Training {
 public:
  Training(const Episodes& episodes, const TrainingPlan& plan, const TrainingObserver& observer)
      : episodes_(episodes),
        plan_(plan),
        observer_(observer),
        method_(method_to_train(plan.policy)),
        learner_(make_learner(episodes, plan, method_)) {
    state_.setup = run_digest(episodes, plan, method_);
    if (!plan.out.empty()) plan.resume ? resume() : refuse_to_lose_unfinished();
    state_.planned = plan.episodes;
  }

  TrainingResult run() {
    std::optional<PendingFile> model_file;
    if (!plan_.out.empty()) model_file.emplace(plan_.out);
    bool interrupted = false;
    try {
      if (state_.curve.empty()) validate({});
      while (state_.curve.back().episode < plan_.episodes) validate(learn_until_validation());
    } catch (const Interrupted&) {
      if (state_.curve.size() < 2)
        throw Interrupted("interrupted before the first episode was validated; nothing was written");
      interrupted = true;
    }
    if (model_file) {
      model_file->write(state_.best_model);
      model_file->commit();
      write_curve();
    } else {
      state_.learner = learner_->save();
    }
    return {state_.curve.front(), state_.curve.at(state_.best), interrupted, state_};
  }

 private:
  void resume() {
    Checkpoint saved = load_checkpoint(plan_.checkpoint_file());
    Model best = decode_model(saved.best_model, plan_.checkpoint_file().string());
    check_feature_sets(best);
    if (!is_same_run(saved.setup, episodes_, plan_, method_)) {
      throw InputError(
          plan_.checkpoint_file().string() +
          ": it was made with another policy, workload, federation, seed, objective, settings or episode "
          "size; repeat those, or train without --resume");
    }
    const Model current = learner_->model();
    check_same_features(best, current);
    best.feature_sets = current.feature_sets;  // an older checkpoint records none
    state_ = std::move(saved);
    state_.best_model = encode_model(best);
    learner_->restore(state_.learner);
    // An earlier release may have measured it with another reward.
    best_reward_ = measured({}, best).validation_reward;
  }

  void refuse_to_lose_unfinished() const {
    try {
      const Checkpoint earlier = load_checkpoint(plan_.checkpoint_file());
      if (earlier.curve.back().episode >= earlier.planned) return;
    } catch (const InputError&) {
      return;  // there is none that could be resumed
    }
    throw InputError(plan_.checkpoint_file().string() +
                     ": it holds an unfinished run; add --resume, or delete it to start over");
  }

  CurvePoint learn_until_validation() {
    const std::int64_t first = state_.curve.back().episode + 1;
    CurvePoint point;
    const std::int64_t next_round =
        (first + kEpisodesPerValidation - 1) / kEpisodesPerValidation * kEpisodesPerValidation;
    point.episode = std::min(first == 1 ? 1 : next_round, plan_.episodes);
    for (std::int64_t number = first; number <= point.episode; ++number) {
      const std::uint64_t seed = derive_seed(plan_.seed, "exploration", static_cast<std::uint64_t>(number));
      EpisodeResult result = learner_->learn(episodes_, number, parts_of(plan_.policy, seed), seed,
                                             [&](const ReplayLog& /*log*/) { observer_.check_stop(); });
      result.diagnostics.insert(result.diagnostics.begin(), result.reward);
      point.training.resize(result.diagnostics.size());
      for (std::size_t i = 0; i < point.training.size(); ++i) {
        point.training[i] += result.diagnostics[i] / static_cast<double>(point.episode - first + 1);
      }
    }
    return point;
  }

  void validate(const CurvePoint& point) {
    const Model model = learner_->model();
    for (const auto& [name, network] : model.networks) {
      if (!network.well_formed())
        throw std::runtime_error("training has diverged; the checkpoint holds the best model so far");
    }
    record(measured(point, model), model);
  }

  /// Runs the model as users will, without exploration, and adds the results to the point.
  [[nodiscard]] CurvePoint measured(CurvePoint point, const Model& model) const {
    Policy policy = plan_.policy;
    policy.models[method_] = std::make_shared<const Model>(model);
    std::vector<std::pair<double, Metrics>> results(episodes_.validation.size());
    for_each_in_parallel(
        results.size(), available_cores(), [&](std::size_t i, const std::atomic<bool>& /*failed*/) {
          const Episode& episode = episodes_.validation[i];
          MetricsRecorder recorder(episode.source.workload, episode.source.federation);
          const double reward =
              learner_->evaluate(episode, parts_of(policy, plan_.seed), [&](const ReplayLog& log) {
                observer_.check_stop();
                recorder.add(log);
              });
          results[i] = {reward, recorder.metrics()};
        });
    const double weight = 1 / static_cast<double>(results.size());
    point.validation_makespan = point.validation_mean_jct = 1;
    for (const auto& [reward, metrics] : results) {
      if (metrics.jobs == 0) refuse_empty(metrics);
      point.validation_reward += weight * reward;
      point.validation_makespan *= std::pow(metrics.makespan, weight);
      point.validation_mean_jct *= std::pow(metrics.mean_jct, weight);
    }
    return point;
  }

  [[noreturn]] static void refuse_empty(const Metrics& metrics) {
    const Unschedulable& first = metrics.unschedulable.front();
    throw InputError(fmt::format("no job of a validation window fits the federation; in job {}, {}",
                                 quote(first.job), first.reason));
  }

  void record(const CurvePoint& point, Model model) {
    // From scratch, the moving average of `learned` gains less from one validation to the next than luck
    // moves the reward, so the highest would be an early, lucky one.
    const bool takes_latest = method_ == kLearned && plan_.from_scratch;
    const bool best = takes_latest || state_.curve.empty() || point.validation_reward > best_reward_;
    if (best) {
      best_reward_ = point.validation_reward;
      model.about.insert({{"command", plan_.command},
                          {"data", episodes_.description},
                          {"episode", std::to_string(point.episode)},
                          {"fedsched", kVersion}});
      state_.best = state_.curve.size();
      state_.best_model = encode_model(model);
    }
    state_.curve.push_back(point);
    // An untrained model is not worth an earlier run's checkpoint.
    if (point.episode > 0 && !plan_.out.empty()) {
      state_.learner = learner_->save();
      save_checkpoint(state_, plan_.checkpoint_file());
      write_curve();
    }
    observer_.validated(point, best);
  }

  void write_curve() const {
    const std::vector<std::string> diagnostics = learner_->diagnostic_names();
    std::string text = "episode,validation_reward,validation_makespan,validation_mean_jct,training_reward," +
                       join(diagnostics, ",");
    for (const CurvePoint& point : state_.curve) {
      text +=
          fmt::format("\n{},{:.6g},{:.6g},{:.6g},{:.6g}", point.episode, point.validation_reward,
                      point.validation_makespan, point.validation_mean_jct, fmt::join(point.training, ","));
      if (point.training.empty()) text.append(diagnostics.size(), ',');
    }
    write_file(plan_.curve_file(), text + "\n");
  }

  const Episodes& episodes_;
  const TrainingPlan& plan_;
  const TrainingObserver& observer_;
  std::string method_;
  std::unique_ptr<Learner> learner_;
  Checkpoint state_;
  double best_reward_ = 0;
};

}  // namespace

std::string method_to_train(const Policy& policy) {
  std::vector<std::string> parts = policy.learned_parts();
  if (parts.empty())
    throw InputError(
        quote(policy.name) +
        " has no learned part; train learned, rlsk, ppo, hierrl or drs, or add --controller q-learning");
  const auto first_shipped = std::ranges::find_if(parts, [&](const std::string& part) {
    return policy.models.contains(part) && is_shipped(*policy.models.at(part));
  });
  std::string replaceable = first_shipped != parts.end() ? *first_shipped : "";
  std::erase_if(parts, [&](const std::string& part) { return policy.models.contains(part); });
  if (std::ranges::count(parts, kImported) > 0)
    throw InputError(
        "imported is trained outside fedsched, in `fedsched env`; pass its model as --model imported=FILE");
  for (const char* const shipped : {kLearned, kHierrl}) {
    if (parts.empty() && policy.models.contains(shipped)) return shipped;
  }
  if (parts.empty() && !replaceable.empty()) return replaceable;
  if (parts.empty())
    throw InputError("every learned part has a --model; leave out that of the part to train");
  if (parts.size() > 1) {
    throw InputError(fmt::format("one part is trained at a time; train {0} first, then add --model {0}=FILE",
                                 parts.front()));
  }
  return parts.front();
}

Model learned_start(const TrainingPlan& plan) {
  if (plan.resume) {
    Model saved =
        decode_model(load_checkpoint(plan.checkpoint_file()).best_model, plan.checkpoint_file().string());
    check_feature_sets(saved);
    if (saved.method == kLearned) return saved;
  }
  const std::uint64_t seed = derive_seed(plan.seed, "weights");
  Model start = plan.from_scratch ? heuristic_start(plan.objective, seed) : *plan.policy.models.at(kLearned);
  if (plan.policy.route != kLearned && plan.policy.order != kLearned && !start.networks.contains("place")) {
    Random random(seed);
    add_heuristic_placer(start, random);
  }
  return start;
}

double validation_reward(const Episodes& episodes, const TrainingPlan& plan, const Policy& baseline,
                         const TrainingObserver& observer) {
  const std::unique_ptr<Learner> learner = make_learner(episodes, plan, method_to_train(plan.policy));
  double sum = 0;
  for (const Episode& episode : episodes.validation)
    sum += learner->evaluate(episode, parts_of(baseline, plan.seed),
                             [&](const ReplayLog& /*log*/) { observer.check_stop(); });
  return sum / static_cast<double>(episodes.validation.size());
}

TrainingResult train(const Episodes& episodes, const TrainingPlan& plan, const TrainingObserver& observer) {
  const TrainingPlan settled = with_settings(episodes, plan);
  return Training(episodes, settled, observer).run();
}

}  // namespace fedsched
