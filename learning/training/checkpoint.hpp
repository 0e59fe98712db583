// A Checkpoint lets a training run or the policy service resume after it has stopped. Its file is MessagePack
// with a format version and a checksum.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "common/inference/model.hpp"

namespace fedsched {

/// A point of the learning curve: a validation, and the training episodes since the one before.
struct CurvePoint {
  std::int64_t episode = 0;
  double validation_reward = 0;
  /// Geometric means over the validation windows, in seconds.
  double validation_makespan = 0;
  double validation_mean_jct = 0;
  /// The training reward and then the diagnostics; empty for the untrained model.
  std::vector<double> training;
};

/// All that a training run needs in order to go on as if it had never stopped.
struct Checkpoint {
  /// A digest of the policy, the data and the settings. A run resumes only if its own digest is the same.
  std::uint64_t setup = 0;
  /// How many episodes the run was to have.
  std::int64_t planned = 0;
  std::vector<CurvePoint> curve;
  /// The content of the best model's file, and its position in the curve. That model's feature sets are also
  /// those of the weights in `learner`.
  std::string best_model;
  std::uint64_t best = 0;
  /// What `Learner::save` returned.
  std::string learner;
};

void save_checkpoint(const Checkpoint& checkpoint, const std::filesystem::path& path);
/// Throws InputError for anything but an intact checkpoint of a known version.
Checkpoint load_checkpoint(const std::filesystem::path& path);

/// Throws InputError unless a checkpoint whose best model is `saved` was trained on the same feature sets as
/// `current`, the model of the learner that is to take over its weights. Both must be of one method.
void check_same_features(const Model& saved, const Model& current);

}  // namespace fedsched
