// This learner trains the parts of `learned` together, by evolution strategies.

#include "common/base/process.hpp"
#include "global/policies/learned_features.hpp"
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
    for (const auto& [name, network] : start.networks) feature_sets_[name] = start.feature_set_id(name);
  }

  /// Runs one generation, in which each direction gets an episode of its own.
  EpisodeResult learn(const Episodes& episodes, std::int64_t number, PolicyParts /*parts*/,
                      std::uint64_t seed, const LogSink& sink) override {
    const auto fitness_of = [&](std::size_t direction, const Networks& plus, const Networks& minus) {
      const Episode episode = episodes.training((number * static_cast<std::int64_t>(directions_)) +
                                                static_cast<std::int64_t>(direction));
      const auto metrics_of = [&](const Networks& networks) {
        Policy policy = policy_;
        policy.models[kLearned] =
            std::make_shared<const Model>(Model{kLearned, networks, {}, {}, feature_sets_});
        return measure(episode, parts_of(policy, seed), sink);
      };
      const Metrics first = metrics_of(plus);
      return Evolution::Tries{objective_.reward(first, episode.makespan_emphasis),
                              objective_.reward(metrics_of(minus), episode.makespan_emphasis),
                              bystanders(episode, first)};
    };
    const Generation generation = evolution_.evolve(fitness_of, number, seed);
    return {generation.mean_fitness, {generation.contrast}};
  }

  [[nodiscard]] std::vector<std::string> diagnostic_names() const override { return {"contrast"}; }

  [[nodiscard]] double evaluate(const Episode& episode, PolicyParts parts,
                                const LogSink& sink) const override {
    return objective_.reward(measure(episode, parts, sink), episode.makespan_emphasis);
  }

  [[nodiscard]] Model model() const override {
    return {kLearned, evolution_.networks(), {{"objective", objective_.name}}, {}, feature_sets_};
  }
  [[nodiscard]] std::string save() const override { return evolution_.save(); }
  void restore(const std::string& bytes) override { evolution_.restore(bytes); }

 private:
  /// The networks that decide little in an episode, if the model has one for steady arrivals.
  [[nodiscard]] std::set<std::string> bystanders(const Episode& episode, const Metrics& metrics) const {
    if (!feature_sets_.contains(kSteadyRouteFeatureSet.network)) return {};
    const auto is_one_unit = [](const JobPtr& job) {
      return job->tasks.size() == 1 && job->tasks[0].unit() == job->tasks[0].instances;
    };
    if (metrics.has_steady_arrivals() && std::ranges::all_of(episode.input.jobs, is_one_unit))
      return {"route", "order"};
    return {kSteadyRouteFeatureSet.network};
  }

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
  // Placement moves the reward least and waits are chaotic, so the steps of these two are the noisiest.
  EvolutionSettings settings{.rate_factors = {{"place", 0.25}, {kSteadyRouteFeatureSet.network, 0.25}},
                             .threads = available_cores()};
  // A part that the policy does not use would only drift.
  if (policy.route != kLearned)
    settings.rate_factors["route"] = settings.rate_factors[kSteadyRouteFeatureSet.network] = 0;
  if (policy.order != kLearned) settings.rate_factors["order"] = 0;
  if (policy.place != kLearned) settings.rate_factors["place"] = 0;
  return std::make_unique<LearnedLearner>(policy, start, objective, settings);
}

}  // namespace fedsched
