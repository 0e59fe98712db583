// This learner trains the two agents of `hierrl` together, each with a DQN whose rows are its candidates.
#include <cmath>
#include <deque>

#include "global/policies/hierrl.hpp"
#include "learning/algorithms/dqn.hpp"
#include "learning/methods/learner.hpp"
#include "transport/codec/wire.hpp"

namespace fedsched {
namespace {

constexpr float kDiscount = 0.5;
constexpr double kEpsilonDecay = 5;
constexpr std::size_t kUpdatesPerEpisode = 30;

/// The high agent's reward is how much an assignment lowers the variance between the targets: of utilisation,
/// of queue length and of estimated time left, which is what the makespan follows. To first order, each is
/// minus the target's excess over the mean, and a queue grows only where there is no room.
float high_reward(std::span<const float> row) {
  return (2 * (row[kHighHasRoom] - 1)) - (row[kHighUtilization] + row[kHighQueue] + row[kHighBacklog]);
}

/// A makespan is at most the work over the capacity plus the task that starts last (Graham, 1969). So the low
/// agent is paid for a task's length when it starts, and the discount makes it start long ones early. It pays
/// for the gap that is left between the idle CPU and the idle memory.
float low_reward(std::span<const float> row) {
  constexpr float kBalanceWeight = 0.05F;
  const std::span<const float> idle = row.last(kResourceCount);
  return row[kLowEstimate] - (kBalanceWeight * std::abs((idle[0] - row[0]) - (idle[1] - row[1])));
}

struct Decision {
  Choice choice;
  std::size_t action;
};

/// One level of the hierarchy.
struct Level {
  Level(std::size_t row_size, float (*its_reward)(std::span<const float>), std::uint64_t seed)
      : features(row_size),
        reward(its_reward),
        dqn({.inputs = row_size,
             .actions = 1,
             .hidden = 32,
             .learning_rate = 2e-3,
             .batch = 64,
             .memory = 5000,
             .target_period = 30},
            seed) {}

  /// Each agent of this level gets a chooser of its own.
  Chooser explorer(double epsilon, Random& random) {
    return [&decisions = trajectories.emplace_back(), epsilon, &random](const Choice& choice,
                                                                        std::span<const float> values) {
      return decisions.emplace_back(Decision{choice, explore(values, choice.allowed, epsilon, random)})
          .action;
    };
  }

  /// Returns the loss.
  double learn(Random& random) {
    for (const std::vector<Decision>& decisions : trajectories) {
      for (std::size_t i = 0; i + 1 < decisions.size(); ++i) {
        const auto row =
            std::span(decisions[i].choice.state).subspan(decisions[i].action * features, features);
        const Choice& next = decisions[i + 1].choice;
        dqn.remember({{row.begin(), row.end()}, 0, reward(row), kDiscount, next.state, next.allowed});
      }
    }
    trajectories.clear();
    return dqn.update(kUpdatesPerEpisode, random);
  }

  std::size_t features;
  float (*reward)(std::span<const float>);
  Dqn dqn;
  std::deque<std::vector<Decision>> trajectories;
};

class HierrlLearner final : public Learner {
 public:
  HierrlLearner(const Policy& policy, std::uint64_t seed)
      : routes_(policy.route == kHierrl),
        orders_(policy.order == kHierrl),
        high_(kHighFeatures, high_reward, derive_seed(seed, "high")),
        low_(kLowFeatures, low_reward, derive_seed(seed, "low")) {}

  EpisodeResult learn(const Episodes& episodes, std::int64_t number, PolicyParts parts, std::uint64_t seed,
                      const LogSink& sink) override {
    Random random(seed);
    const double epsilon = exploration_rate(number, kEpsilonDecay);
    if (routes_)
      parts.router = [&](std::size_t /*clusters*/) {
        return make_hierrl_router(high_.dqn.network(), high_.explorer(epsilon, random));
      };
    if (orders_)
      parts.order = [&] { return make_hierrl_order(low_.dqn.network(), low_.explorer(epsilon, random)); };
    const double reward = evaluate(episodes.training(number), parts, sink);
    return {reward, {epsilon, high_.learn(random), low_.learn(random)}};
  }

  [[nodiscard]] std::vector<std::string> diagnostic_names() const override {
    return {"epsilon", "high_loss", "low_loss"};
  }

  /// The lower bound divided by the makespan, so 1 is perfect.
  [[nodiscard]] double evaluate(const Episode& episode, PolicyParts parts,
                                const LogSink& sink) const override {
    const Metrics metrics = measure(episode, parts, sink);
    return metrics.makespan > 0 ? metrics.bounds.makespan / metrics.makespan : 1;
  }

  [[nodiscard]] Model model() const override {
    Model both = make_model(kHierrl, kHighFeatureSet, high_.dqn.network());
    both.add(kLowFeatureSet, low_.dqn.network());
    return both;
  }
  [[nodiscard]] std::string save() const override {
    return pack(std::vector{high_.dqn.save(), low_.dqn.save()});
  }
  void restore(const std::string& bytes) override {
    const auto levels = unpack<std::vector<std::string>>(bytes);
    high_.dqn.restore(levels.at(0));
    low_.dqn.restore(levels.at(1));
  }

 private:
  bool routes_;
  bool orders_;
  Level high_;
  Level low_;
};

}  // namespace

std::unique_ptr<Learner> make_hierrl_learner(const Policy& policy, std::uint64_t seed) {
  return std::make_unique<HierrlLearner>(policy, seed);
}

}  // namespace fedsched
