// This learner trains the table of the `q-learning` controller by tabular Q-learning, while the controller
// acts.
#include <algorithm>
#include <cmath>
#include <utility>

#include "common/inference/q_values.hpp"
#include "global/controllers/q_learning.hpp"
#include "learning/algorithms/dqn.hpp"
#include "learning/methods/learner.hpp"
#include "transport/codec/wire.hpp"

namespace fedsched {
namespace {

/// Switching every node off would be worth this much more waiting, as a share of the time that the jobs run.
constexpr double kEnergyWeight = 0.25;
/// Rewards this far ahead count 1/e.
constexpr double kHorizonSeconds = 150;
constexpr double kPaperHorizonSeconds = 300;
constexpr double kLeastStep = 0.0005;
constexpr double kEpsilonDecay = 30;

/// The scales that make an episode's waiting and energy comparable with those of any other.
struct Units {
  explicit Units(const Episode& episode) {
    for (const TraceJob& entry : episode.source.workload.jobs)
      running_jobs += to_seconds(entry.least_completion()) / to_seconds(episode.cut - episode.start);
    for (const Cluster& cluster : episode.input.federation.clusters) {
      for (const NodeGroup& group : cluster.groups) idle_watts += group.power().idle_watts * group.count;
    }
  }

  /// The two costs per second between two observations.
  [[nodiscard]] double waiting(const Observation& from, const Observation& to) const {
    return (to.waited - from.waited) / running_jobs / to_seconds(to.now - from.now);
  }
  [[nodiscard]] double energy(const Observation& from, const Observation& to) const {
    return kEnergyWeight * (to.idle_joules - from.idle_joules) / idle_watts / to_seconds(to.now - from.now);
  }

  /// The means if no job waited and no node were parked.
  double running_jobs = 1e-9;
  double idle_watts = 1e-9;
};

class ControlLearner final : public Learner {
 public:
  explicit ControlLearner(Settings settings) : settings_(settings) {}

  EpisodeResult learn(const Episodes& episodes, std::int64_t number, PolicyParts parts, std::uint64_t seed,
                      const LogSink& sink) override {
    const Episode episode = episodes.training(number);
    const Units units(episode);
    Random random(seed);
    const double epsilon = std::max(0.2, exploration_rate(number, kEpsilonDecay));
    std::optional<Observation> last;
    std::size_t action = 0;
    const bool as_published = settings_ == Settings::kPaper;
    double last_energy = kEnergyWeight;
    parts.controller = [&] {
      return make_q_controller(settings_, [&](const Observation& seen) {
        if (last) {
          const double discount = std::exp(-to_seconds(seen.now - last->now) /
                                           (as_published ? kPaperHorizonSeconds : kHorizonSeconds));
          const double energy = units.energy(*last, seen);
          // The state does not show how many nodes are on, so a table cannot credit a lasting saving to the
          // action that made it. The revised reward pays all of it at once, and takes it back when it ends.
          const double energy_cost =
              as_published ? (1 - discount) * energy : energy - std::exchange(last_energy, energy);
          update(*last, action, -(((1 - discount) * units.waiting(*last, seen)) + energy_cost), discount,
                 seen);
        }
        last = seen;
        return action = explore(row(seen), seen.allowed, epsilon, random);
      });
    };
    const double reward = evaluate(episode, parts, sink);
    return {reward, {epsilon, static_cast<double>(std::ranges::count_if(visits_, [](std::int64_t count) {
                       return count > 0;
                     }))}};
  }

  [[nodiscard]] std::vector<std::string> diagnostic_names() const override {
    return {"epsilon", "entries_tried"};
  }

  /// The reward of `Units`, over a whole replay, for any policy.
  [[nodiscard]] double evaluate(const Episode& episode, PolicyParts parts,
                                const LogSink& sink) const override {
    const Metrics metrics = measure(episode, parts, sink);
    const Units units(episode);
    const double span = to_seconds(episode.cut - episode.start);
    const double waiting =
        (metrics.mean_jct * static_cast<double>(metrics.jobs) / span / units.running_jobs) - 1;
    return -(waiting + (kEnergyWeight * metrics.energy_kwh * 3.6e6 / units.idle_watts /
                        std::max(span, metrics.makespan)));
  }

  [[nodiscard]] Model model() const override {
    Layer table{control_state_count(), kControlNames.size(), values_,
                std::vector<float>(kControlNames.size())};
    for (std::size_t i = 0; i < visits_.size(); ++i) {
      if (visits_[i] == 0) table.weights[i] = kUntried;
    }
    return make_model(
        kQLearning, settings_ == Settings::kPaper ? kControlPaperFeatureSet : kControlFeatureSet, {{table}});
  }
  [[nodiscard]] std::string save() const override { return pack(std::vector{pack(values_), pack(visits_)}); }
  void restore(const std::string& bytes) override {
    const auto parts = unpack<std::vector<std::string>>(bytes);
    values_ = unpack<std::vector<float>>(parts.at(0));
    visits_ = unpack<std::vector<std::int64_t>>(parts.at(1));
  }

 private:
  [[nodiscard]] std::span<const float> row(const Observation& seen) const {
    return std::span(values_).subspan(control_state(seen) * kControlNames.size(), kControlNames.size());
  }

  /// A value is a discounted mean of the reward, so it has the reward's scale.
  void update(const Observation& from, std::size_t action, double reward, double discount,
              const Observation& to) {
    const std::size_t entry = (control_state(from) * kControlNames.size()) + action;
    const double wanted = reward + (discount * row(to)[best_allowed_action(row(to), to.allowed)]);
    const double step = std::max(kLeastStep, std::pow(static_cast<double>(++visits_[entry]), -0.65));
    values_[entry] += static_cast<float>(step * (wanted - values_[entry]));
  }

  Settings settings_;
  std::vector<float> values_ = std::vector<float>(control_state_count() * kControlNames.size());
  std::vector<std::int64_t> visits_ = std::vector<std::int64_t>(values_.size());
};

}  // namespace

std::unique_ptr<Learner> make_control_learner(Settings settings) {
  return std::make_unique<ControlLearner>(settings);
}

}  // namespace fedsched
