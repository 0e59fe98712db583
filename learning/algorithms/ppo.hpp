// Ppo trains an actor and a critic by proximal policy optimisation. The trainer of `ppo` and the policy
// service share it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/base/random.hpp"
#include "common/inference/inference.hpp"

namespace fedsched {

class TorchNetwork;

struct PpoSettings {
  /// How many features each candidate has.
  std::size_t features = 0;
  std::size_t hidden = 32;
  /// A candidate's logit is gain x sigmoid(the actor's output) + its offset. That trains the actor as one
  /// part of a blended score.
  double gain = 1;
  double learning_rate = 3e-4;
  double gae_lambda = 0.5;
  double clip = 0.2;
  double entropy_bonus = 0.01;
  /// The weight of a penalty on the square of the actor's outputs. Nothing else stops them from drifting, all
  /// together, to where the sigmoid is flat and learning ends.
  double output_penalty = 0.001;
  double max_gradient_norm = 0.5;
  std::size_t epochs = 3;
  std::size_t batch = 256;
  /// An update draws at most this many steps from its trajectories.
  std::size_t most_steps = 4096;
};

/// A choice among any number of candidates, and what came of it.
struct PpoStep {
  /// A row for each candidate. The critic sees their mean.
  std::vector<float> features;
  std::vector<float> offsets;
  std::size_t action = 0;
  float log_probability = 0;
  float reward = 0;
  /// The factor on the next step's value. It may depend on the time that passed, and is 0 at a terminal
  /// state.
  float discount = 0;
};

struct PpoDiagnostics {
  double kl = 0;
  double clip_fraction = 0;
  double entropy = 0;
  double explained_variance = 0;

  /// The names of the values, as columns of a learning curve.
  static std::vector<std::string> names() { return {"kl", "clip_fraction", "entropy", "explained_variance"}; }
  [[nodiscard]] std::vector<double> values() const {
    return {kl, clip_fraction, entropy, explained_variance};
  }
};

/// Generalised advantage estimates for all steps but the last. The trajectory is truncated at the last step,
/// which only supplies a value to bootstrap from.
std::vector<float> estimate_advantages(const std::vector<PpoStep>& steps, std::span<const float> values,
                                       double lambda);

/// Proximal policy optimisation of an actor that scores candidates with shared weights. Only one thread may
/// use it.
class Ppo {
 public:
  Ppo(const PpoSettings& settings, std::uint64_t seed);
  ~Ppo();

  /// Given the features and offsets, draws the action and notes its probability.
  void act(PpoStep& step, Random& random);
  /// For an action that was taken elsewhere: notes the probability that the actor gives it now.
  void record_log_probability(PpoStep& step);
  /// Learns from the steps that `act` took since the last update, each trajectory in its order.
  PpoDiagnostics update(const std::vector<std::vector<PpoStep>>& trajectories, Random& random);

  /// Maps a candidate's features to one output.
  [[nodiscard]] const Network& actor() const { return acting_; }

  /// Serialises everything that later updates depend on.
  [[nodiscard]] std::string save() const;
  void restore(const std::string& bytes);

 private:
  struct Sample;
  std::vector<double> probabilities(const PpoStep& step);
  std::vector<Sample> samples_of(const std::vector<std::vector<PpoStep>>& trajectories);
  PpoDiagnostics learn(std::span<const Sample> samples);

  PpoSettings settings_;
  std::unique_ptr<TorchNetwork> actor_;
  std::unique_ptr<TorchNetwork> critic_;
  /// The actor's weights as of the last update.
  Network acting_;
  Inference inference_;
};

}  // namespace fedsched
