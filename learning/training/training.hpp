// The training loop runs the Learner of any method over episodes, validates its model, and keeps the best
// model, the learning curve and a checkpoint.
#pragma once

#include <filesystem>
#include <functional>

#include "common/inference/settings.hpp"
#include "learning/methods/objective.hpp"
#include "learning/training/checkpoint.hpp"
#include "learning/training/episodes.hpp"
#include "policy/policy.hpp"

namespace fedsched {

struct TrainingPlan {
  /// The policy whose part is trained; `method_to_train` says which part.
  Policy policy;
  std::int64_t episodes = 0;

  std::uint64_t seed = 0;
  bool resume = false;
  /// The model's file. If empty, nothing is written.
  std::filesystem::path out;
  /// Kept in the model, to say how it was made.
  std::string command;
  /// For `learned`, which starts from the policy's model unless `from_scratch`.
  Objective objective = find_objective("balanced");
  bool from_scratch = false;
  /// For `rlsk`, `drs` and `q-learning`. If empty: those of the checkpoint that is resumed, or else the
  /// revised ones.
  std::optional<Settings> settings = std::nullopt;

  [[nodiscard]] std::filesystem::path curve_file() const { return out.string() + ".curve.csv"; }
  [[nodiscard]] std::filesystem::path checkpoint_file() const { return out.string() + ".checkpoint"; }
};

struct TrainingObserver {
  /// Called often, from any thread. It throws Interrupted to stop the training.
  std::function<void()> check_stop;
  /// Called after each validation.
  std::function<void(const CurvePoint& point, bool best)> validated;
};

struct TrainingResult {
  CurvePoint untrained;
  CurvePoint best;
  bool interrupted = false;
  /// Holds the best model, the curve and the learner's final state.
  Checkpoint state;
};

/// The learned part that the policy has no model for, or else one with a shipped model, which can always be
/// replaced. It throws InputError if there is none or more than one.
std::string method_to_train(const Policy& policy);

/// The model of `learned` that the plan starts from, or whose checkpoint it resumes. Training keeps its
/// networks' features.
Model learned_start(const TrainingPlan& plan);

/// The mean reward of a policy that does not learn on the validation episodes, by the reward of the plan's
/// method.
double validation_reward(const Episodes& episodes, const TrainingPlan& plan, const Policy& baseline,
                         const TrainingObserver& observer);

/// Trains, validating every few episodes, and writes the model that validated best, also when interrupted.
/// The curve and the checkpoint are written at each validation. Throws InputError for a plan that cannot
/// work, and Interrupted if it is stopped before any trained model was validated.
TrainingResult train(const Episodes& episodes, const TrainingPlan& plan, const TrainingObserver& observer);

}  // namespace fedsched
