#include "learning/training.hpp"

#include <fmt/format.h>

#include <cmath>

#include "common/federation_file.hpp"
#include "common/files.hpp"
#include "common/random.hpp"
#include "common/version.hpp"
#include "experiments/metrics/tally.hpp"
#include "learning/learner.hpp"

namespace fedsched {
namespace {

constexpr std::int64_t kEpisodesPerValidation = 5;

std::uint64_t digest_of(const Case& input, const TrainingPlan& plan, const std::string& method) {
  std::uint64_t digest =
      derive_seed(plan.seed, plan.policy.parts() + method + name_of(input.estimates), plan.episode_jobs);
  digest = derive_seed(digest, format_federation(input.federation));
  for (const auto& [name, model] : plan.policy.models) digest = derive_seed(digest, encode_model(*model));
  for (const auto& [job, durations] : input.workload.jobs) {
    for (std::size_t i = 0; i < durations.size(); ++i) {
      const Task& task = job.tasks[i];
      digest =
          derive_seed(digest, fmt::format("{} {} {} {} {} {} {} {} {}", job.id, task.not_before, durations[i],
                                          task.estimate, task.instances, task.demand.cpu, task.demand.memory,
                                          task.demand.gpu, fmt::join(task.after, ",")));
    }
  }
  return digest;
}

class Training {
 public:
  Training(const Case& input, const TrainingPlan& plan, const TrainingObserver& observer)
      : input_(input),
        plan_(plan),
        observer_(observer),
        method_(method_to_train(plan.policy)),
        learner_((method_ == "rlsk" ? make_rlsk_learner : make_ppo_learner)(
            input.federation, derive_seed(plan.seed, "weights"))),
        episodes_(input, plan.episode_jobs, plan.seed) {
    state_.setup = digest_of(input, plan, method_);
    plan.resume ? resume() : refuse_to_lose_unfinished();
    state_.planned = plan.episodes;
  }

  TrainingResult run() {
    PendingFile model_file(plan_.out);
    bool interrupted = false;
    try {
      if (state_.curve.empty()) validate({});
      while (state_.curve.back().episode < plan_.episodes) validate(learn_until_validation());
    } catch (const Interrupted&) {
      if (state_.curve.size() < 2)
        throw Interrupted("interrupted before the first episode was validated; nothing was written");
      interrupted = true;
    }
    model_file.write(state_.best_model);
    model_file.commit();
    write_curve();
    return {state_.curve.front(), state_.curve.at(state_.best), interrupted};
  }

 private:
  void resume() {
    Checkpoint saved = load_checkpoint(plan_.checkpoint_file());
    if (saved.setup != state_.setup) {
      throw InputError(
          plan_.checkpoint_file().string() +
          ": it was made with another policy, workload, federation, seed or episode size; repeat those, or "
          "train without --resume");
    }
    state_ = std::move(saved);
    learner_->restore(state_.learner);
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
      Lesson lesson = learner_->learn(episodes_.training(number), number, parts_of(plan_.policy, seed), seed,
                                      [&](const ReplayLog& /*log*/) { observer_.pulse(); });
      lesson.diagnostics.insert(lesson.diagnostics.begin(), lesson.reward);
      point.training.resize(lesson.diagnostics.size());
      for (std::size_t i = 0; i < point.training.size(); ++i) {
        point.training[i] += lesson.diagnostics[i] / static_cast<double>(point.episode - first + 1);
      }
    }
    return point;
  }

  /// Runs the model as users will, without exploration, and records the point.
  void validate(CurvePoint point) {
    const auto model = std::make_shared<Model>(learner_->model());
    for (const auto& [name, network] : model->networks) {
      if (!network.well_formed())
        throw std::runtime_error("training has diverged; the checkpoint holds the best model so far");
    }
    Policy policy = plan_.policy;
    policy.models[method_] = model;
    const double weight = 1 / static_cast<double>(episodes_.validation().size());
    point.validation_makespan = point.validation_mean_jct = 1;
    for (const Episode& episode : episodes_.validation()) {
      Tally tally(episode.workload, input_.federation);
      point.validation_reward +=
          weight * learner_->judge(episode, parts_of(policy, plan_.seed), [&](const ReplayLog& log) {
            observer_.pulse();
            tally.add(log);
          });
      const Metrics metrics = tally.metrics();
      if (metrics.jobs == 0) refuse_empty(metrics);
      point.validation_makespan *= std::pow(metrics.makespan, weight);
      point.validation_mean_jct *= std::pow(metrics.mean_jct, weight);
    }
    record(point, *model);
  }

  [[noreturn]] static void refuse_empty(const Metrics& metrics) {
    const Unschedulable& first = metrics.unschedulable.front();
    throw InputError(fmt::format("no job of a validation window fits the federation; in job {}, {}",
                                 quote(first.job), first.reason));
  }

  void record(const CurvePoint& point, Model model) {
    const bool best =
        state_.curve.empty() || point.validation_reward > state_.curve[state_.best].validation_reward;
    if (best) {
      model.about = {{"command", plan_.command},
                     {"episode", std::to_string(point.episode)},
                     {"federation", describe(input_.federation)},
                     {"fedsched", kVersion},
                     {"workload", input_.name + ", " + describe(input_.workload)}};
      state_.best = state_.curve.size();
      state_.best_model = encode_model(model);
    }
    state_.curve.push_back(point);
    // An untrained model is not worth an earlier run's checkpoint.
    if (point.episode > 0) {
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

  const Case& input_;
  const TrainingPlan& plan_;
  const TrainingObserver& observer_;
  std::string method_;
  std::unique_ptr<Learner> learner_;
  Episodes episodes_;
  Checkpoint state_;
};

}  // namespace

std::string method_to_train(const Policy& policy) {
  std::vector<std::string> parts = policy.learned_parts();
  if (parts.empty()) throw InputError(quote(policy.name) + " has no learned part; train rlsk or ppo");
  std::erase_if(parts, [&](const std::string& part) { return policy.models.contains(part); });
  if (parts.empty())
    throw InputError("every learned part has a --model; leave out that of the part to train");
  if (parts.size() > 1) {
    throw InputError(fmt::format("one part is trained at a time; train {0} first, then add --model {0}=FILE",
                                 parts.front()));
  }
  return parts.front();
}

TrainingResult train(const Case& input, const TrainingPlan& plan, const TrainingObserver& observer) {
  return Training(input, plan, observer).run();
}

}  // namespace fedsched
