// This learner trains the three parts of `learned` together, by evolution strategies.
#include "common/base/process.hpp"
#include "common/inference/scorer.hpp"
#include "learning/algorithms/evolution.hpp"
#include "learning/methods/learner.hpp"

namespace fedsched {
namespace {

class LearnedLearner final : public Learner {
 public:
  LearnedLearner(Policy policy, const Model& start, const Objective& objective,
                 const EvolutionSettings& settings)
      : policy_(std::move(policy)),
        objective_(objective),
        directions_(settings.directions),
        evolution_(start.networks, settings) {
    for (const char* const name : {"route", "order", "place"}) {
      if (start.networks.contains(name)) feature_sets_[name] = start.feature_set_id(name);
    }
  }

  /// Runs one generation, in which each direction gets an episode of its own.
  EpisodeResult learn(const Episodes& episodes, std::int64_t number, PolicyParts /*parts*/,
                      std::uint64_t seed, const LogSink& sink) override {
    const auto fitness_of = [&](std::size_t direction, const Networks& plus, const Networks& minus) {
      const Episode episode = episodes.training((number * static_cast<std::int64_t>(directions_)) +
                                                static_cast<std::int64_t>(direction));
      const auto reward_of = [&](const Networks& networks) {
        Policy policy = policy_;
        policy.models[kLearned] =
            std::make_shared<const Model>(Model{kLearned, networks, {}, {}, feature_sets_});
        return evaluate(episode, parts_of(policy, seed), sink);
      };
      return std::pair(reward_of(plus), reward_of(minus));
    };
    const Generation generation = evolution_.evolve(fitness_of, number, seed);
    return {generation.mean_fitness, {generation.contrast}};
  }

  [[nodiscard]] std::vector<std::string> diagnostic_names() const override { return {"contrast"}; }

  [[nodiscard]] double evaluate(const Episode& episode, PolicyParts parts,
                                const LogSink& sink) const override {
    return objective_.reward(measure(episode, parts, sink));
  }

  [[nodiscard]] Model model() const override {
    return {kLearned, evolution_.networks(), {{"objective", objective_.name}}, {}, feature_sets_};
  }
  [[nodiscard]] std::string save() const override { return evolution_.save(); }
  void restore(const std::string& bytes) override { evolution_.restore(bytes); }

 private:
  Policy policy_;
  Objective objective_;
  std::size_t directions_;
  Evolution evolution_;
  /// Tuning keeps the feature sets of the model that it starts from.
  std::map<std::string, std::string> feature_sets_;
};

}  // namespace

std::unique_ptr<Learner> make_learned_learner(const Policy& policy, const Model& start,
                                              const Objective& objective) {
  // Placement moves the reward least, so its steps are the noisiest.
  EvolutionSettings settings{.rate_factors = {{"place", 0.25}}, .threads = available_cores()};
  // A part that the policy does not use would only drift.
  if (policy.route != kLearned) settings.rate_factors["route"] = 0;
  if (policy.order != kLearned) settings.rate_factors["order"] = 0;
  if (policy.place != kLearned) settings.rate_factors["place"] = 0;
  return std::make_unique<LearnedLearner>(policy, start, objective, settings);
}

}  // namespace fedsched
