// This learner trains the actor of `ppo` with PPO, on the placements of replayed episodes.
#include <cmath>
#include <numeric>

#include "learning/algorithms/ppo.hpp"
#include "learning/methods/learner.hpp"
#include "learning/methods/ppo_reward.hpp"
#include "local/policies/ppo.hpp"
#include "local/policies/weighted.hpp"

namespace fedsched {
namespace {

/// While exploring, a node's probability follows exp(blended score / this).
constexpr double kTemperature = 0.05;
/// Scores do not depend on each other, so a sample of the nodes teaches as much as all of them.
constexpr std::size_t kMostCandidates = 16;
/// Rewards this far ahead count 1/e, and each later decision counts this much of the one before.
constexpr double kHorizonSeconds = 120;
constexpr double kStepDiscount = 0.9;
/// Brings the differences between nodes to the scale on which a new critic works.
constexpr double kRewardScale = 10;

/// One cluster's decisions.
struct Trajectory {
  std::vector<PpoStep> steps;
  Time last = 0;
};

/// Explores with one instance of a task, and leaves the task's next turn to `greedy`. Thousands of identical
/// instances then neither drown the other tasks nor slow the episode.
class ExploringPlacer final : public Placer {
 public:
  ExploringPlacer(Ppo& ppo, Random& random, Trajectory& trajectory, std::unique_ptr<Placer> greedy)
      : ppo_(ppo), random_(random), trajectory_(trajectory), greedy_(std::move(greedy)) {}

  void place(PlacementContext& context) override {
    if (std::exchange(explored_, false) || context.candidates().size() == 1) {
      greedy_->place(context);
      return;
    }
    std::vector<NodeId> sample(context.candidates().begin(), context.candidates().end());
    random_.shuffle(sample);
    sample.resize(std::min(sample.size(), kMostCandidates));
    const NodePool& nodes = context.nodes();
    PpoStep step;
    std::vector<double> rewards;
    for (const NodeId node : sample) {
      rewards.push_back(placement_reward(context.demand(), 1, nodes.idle(node), nodes.capacity(node)));
      const PpoFeatures features = ppo_features(context, node);
      step.features.insert(step.features.end(), features.begin(), features.end());
      const double weighted =
          weighted_score(context.demand(), nodes.idle(node), nodes.capacity(node)).total();
      step.offsets.push_back(static_cast<float>((1 - kPpoLearnedShare) * weighted / kTemperature));
    }
    ppo_.act(step, random_);
    context.take(sample[step.action]);
    // The task decides most of a reward, whatever the node. Subtracting the candidates' mean leaves only the
    // effect of the choice.
    const double mean_reward =
        std::accumulate(rewards.begin(), rewards.end(), 0.0) / static_cast<double>(rewards.size());
    step.reward = static_cast<float>(kRewardScale * (rewards[step.action] - mean_reward));
    explored_ = context.remaining() > 0;

    if (!trajectory_.steps.empty()) {
      const double elapsed = to_seconds(context.now() - trajectory_.last);
      trajectory_.steps.back().discount =
          static_cast<float>(kStepDiscount * std::exp(-elapsed / kHorizonSeconds));
    }
    trajectory_.steps.push_back(std::move(step));
    trajectory_.last = context.now();
  }

 private:
  Ppo& ppo_;
  Random& random_;
  Trajectory& trajectory_;
  std::unique_ptr<Placer> greedy_;
  bool explored_ = false;
};

struct Rewards {
  double sum = 0;
  double instances = 0;

  void add(double reward, std::int64_t count) {
    sum += reward;
    instances += static_cast<double>(count);
  }
  [[nodiscard]] double mean() const { return instances > 0 ? sum / instances : 0; }
};

/// Adds up the rewards of another placer's choices.
class RewardedPlacer final : public Placer {
 public:
  RewardedPlacer(std::unique_ptr<Placer> inner, Rewards& rewards)
      : inner_(std::move(inner)), rewards_(rewards) {}

  void place(PlacementContext& context) override {
    inner_->place(context);
    std::map<NodeId, std::int64_t> counts;
    for (const Slot& slot : context.slots()) counts[slot.node] += slot.count;
    for (const auto& [node, count] : counts) {
      const Resources before = context.nodes().idle(node) + context.demand() * count;
      rewards_.add(placement_reward(context.demand(), count, before, context.nodes().capacity(node)), count);
    }
  }

 private:
  std::unique_ptr<Placer> inner_;
  Rewards& rewards_;
};

class PpoLearner final : public Learner {
 public:
  explicit PpoLearner(std::uint64_t seed)
      : ppo_({.features = std::tuple_size_v<PpoFeatures>, .gain = kPpoLearnedShare / kTemperature}, seed) {}

  EpisodeResult learn(const Episodes& episodes, std::int64_t number, PolicyParts parts, std::uint64_t seed,
                      const LogSink& sink) override {
    const Episode episode = episodes.training(number);
    Random random(seed);
    const PartContext context{seed, 0, std::make_shared<const Model>(model())};
    std::vector<Trajectory> trajectories(episode.input.federation.clusters.size());
    parts.placer = [&](ClusterId cluster, std::size_t /*nodes*/) {
      return std::make_unique<ExploringPlacer>(ppo_, random, trajectories[cluster],
                                               find_part(place_registry(), "place", "ppo").make(context));
    };
    replay_in_process(episode.input, parts, sink, episode.cut);

    std::vector<std::vector<PpoStep>> steps;
    Rewards rewards;
    for (Trajectory& trajectory : trajectories) {
      for (const PpoStep& step : trajectory.steps) rewards.add(step.reward, 1);
      steps.push_back(std::move(trajectory.steps));
    }
    return {rewards.mean(), ppo_.update(steps, random).values()};
  }

  [[nodiscard]] std::vector<std::string> diagnostic_names() const override { return PpoDiagnostics::names(); }

  [[nodiscard]] double evaluate(const Episode& episode, PolicyParts parts,
                                const LogSink& sink) const override {
    Rewards rewards;
    parts.placer = [&rewards, inner = parts.placer](ClusterId cluster, std::size_t nodes) {
      return std::make_unique<RewardedPlacer>(inner(cluster, nodes), rewards);
    };
    replay_in_process(episode.input, parts, sink);
    return rewards.mean();
  }

  [[nodiscard]] Model model() const override { return make_model("ppo", kPpoFeatureSet, ppo_.actor()); }
  [[nodiscard]] std::string save() const override { return ppo_.save(); }
  void restore(const std::string& bytes) override { ppo_.restore(bytes); }

 private:
  Ppo ppo_;
};

}  // namespace

std::unique_ptr<Learner> make_ppo_learner(std::uint64_t seed) { return std::make_unique<PpoLearner>(seed); }

}  // namespace fedsched
