// A Learner is what the training loop knows of one learned method. Each method implements it in a file of
// this folder.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "common/inference/settings.hpp"
#include "learning/methods/objective.hpp"
#include "learning/training/episodes.hpp"

namespace fedsched {

/// The result of one training episode.
struct EpisodeResult {
  /// The reward that was earned while exploring.
  double reward = 0;
  /// In the order of the learner's `diagnostic_names`.
  std::vector<double> diagnostics;
};

/// In each call, `parts` makes the whole policy, and `learn` replaces the parts that it trains. A learner
/// passes every replay's log to `sink`, which may throw and must be safe for any thread.
class Learner {
 public:
  virtual ~Learner() = default;

  /// Explores and learns, on the episode or episodes of this number, which counts from 1.
  virtual EpisodeResult learn(const Episodes& episodes, std::int64_t number, PolicyParts parts,
                              std::uint64_t seed, const LogSink& sink) = 0;
  [[nodiscard]] virtual std::vector<std::string> diagnostic_names() const = 0;
  /// The method's reward for any whole policy, over a replay to the episode's end. Higher is better.
  [[nodiscard]] virtual double evaluate(const Episode& episode, PolicyParts parts,
                                        const LogSink& sink) const = 0;

  /// The model as trained so far, with the ids of its feature sets.
  [[nodiscard]] virtual Model model() const = 0;
  /// Serialises everything that later episodes depend on.
  [[nodiscard]] virtual std::string save() const = 0;
  virtual void restore(const std::string& bytes) = 0;
};

std::unique_ptr<Learner> make_rlsk_learner(std::size_t clusters, Settings settings, std::uint64_t seed);
std::unique_ptr<Learner> make_ppo_learner(std::uint64_t seed);
/// Trains whichever of the policy's parts are `hierrl`.
std::unique_ptr<Learner> make_hierrl_learner(const Policy& policy, std::uint64_t seed);
/// Throws InputError unless all clusters have the same number of nodes.
std::unique_ptr<Learner> make_drs_learner(const Federation& federation, Settings settings,
                                          std::uint64_t seed);
std::unique_ptr<Learner> make_control_learner(Settings settings);
/// Trains whichever of the policy's parts are `learned`.
std::unique_ptr<Learner> make_learned_learner(const Policy& policy, const Model& start,
                                              const Objective& objective);

}  // namespace fedsched
