// This learner trains `drs` with the DQN. As published, a reward is that of all nodes a little after the
// placement. As revised, it is the change that the placement causes.
#include <algorithm>
#include <numeric>

#include "common/inference/inference.hpp"
#include "learning/algorithms/dqn.hpp"
#include "learning/methods/learner.hpp"
#include "local/policies/drs.hpp"

namespace fedsched {
namespace {

constexpr float kPaperDiscount = 0.9F;
constexpr Time kPaperRewardDelay = 5 * kSecond;
constexpr double kEpsilonDecay = 10;
/// One update follows each decision, up to this many in an episode.
constexpr std::size_t kMostUpdates = 300;

struct Decision {
  Time time;
  Choice choice;
  std::size_t action;
  double gain;
};

class DrsLearner final : public Learner {
 public:
  DrsLearner(std::size_t nodes, Settings settings, std::uint64_t seed)
      : as_published_(settings == Settings::kPaper),
        dqn_({.inputs = drs_state_size(nodes),
              .actions = nodes,
              .hidden = 50,
              .hidden_layers = 1,
              .learning_rate = as_published_ ? 0.01 : 0.003,
              .batch = 32,
              .memory = as_published_ ? 300U : 10'000U,
              .target_period = 50},
             seed) {}

  EpisodeResult learn(const Episodes& episodes, std::int64_t number, PolicyParts parts, std::uint64_t seed,
                      const LogSink& sink) override {
    const Episode episode = episodes.training(number);
    Random random(seed);
    const double epsilon = exploration_rate(number, kEpsilonDecay);
    const Network network = dqn_.network();
    Inference inference;
    const std::vector<Cluster>& clusters = episode.input.federation.clusters;
    std::vector<std::vector<Decision>> decisions(clusters.size());
    parts.placer = [&](ClusterId cluster, std::size_t /*nodes*/) {
      return make_drs_placer([&, cluster](const PlacementContext& context, const Choice& choice) {
        const std::size_t action =
            explore(inference.run(network, choice.state), choice.allowed, epsilon, random);
        decisions[cluster].push_back({context.now(), choice, action, drs_gains(context)[action]});
        return action;
      });
    };
    std::vector<std::vector<NodeSample>> samples(clusters.size());
    const double reward = evaluate(episode, parts, [&](const ReplayLog& log) {
      for (const NodeSample& sample : log.extra.nodes) samples[sample.cluster].push_back(sample);
      sink(log);
    });
    std::size_t count = 0;
    for (ClusterId id = 0; id < clusters.size(); ++id) {
      as_published_ ? remember_later_rewards(clusters[id], decisions[id], samples[id])
                    : remember_gains(decisions[id]);
      count += decisions[id].size();
    }
    return {reward, {epsilon, dqn_.update(std::min(count, kMostUpdates), random)}};
  }

  [[nodiscard]] std::vector<std::string> diagnostic_names() const override { return {"epsilon", "loss"}; }

  /// The reward's mean over the makespan.
  [[nodiscard]] double evaluate(const Episode& episode, PolicyParts parts,
                                const LogSink& sink) const override {
    Episode sampled = episode;
    sampled.input.needs.node_samples = true;
    NodeBalanceMeter meter(episode.input.federation);
    const Metrics metrics = measure(sampled, parts, [&](const ReplayLog& log) {
      meter.add(log);
      sink(log);
    });
    return meter.mean(metrics.makespan).reward();
  }

  [[nodiscard]] Model model() const override { return make_model("drs", kDrsFeatureSet, dqn_.network()); }
  [[nodiscard]] std::string save() const override { return dqn_.save(); }
  void restore(const std::string& bytes) override { dqn_.restore(bytes); }

 private:
  /// A gain is the placement's own, so nothing later is added to it.
  void remember_gains(const std::vector<Decision>& decisions) {
    for (const Decision& decision : decisions)
      dqn_.remember({decision.choice.state,
                     static_cast<std::uint32_t>(decision.action),
                     static_cast<float>(decision.gain),
                     0,
                     {},
                     {}});
  }

  /// The last decision only supplies the next state of the one before.
  void remember_later_rewards(const Cluster& cluster, const std::vector<Decision>& decisions,
                              std::span<const NodeSample> samples) {
    Monitor monitor(cluster);
    std::vector<Usage> nodes(monitor.size());
    std::vector<double> rewards;
    for (const Decision& decision : decisions) {
      const Time then = decision.time + kPaperRewardDelay;
      for (; !samples.empty() && samples.front().time <= then; samples = samples.subspan(1))
        monitor.record(samples.front().time, samples.front().node, samples.front().usage);
      for (NodeId node = 0; node < nodes.size(); ++node) nodes[node] = monitor.mean(then, node);
      rewards.push_back(UsageSums(nodes).balance().reward());
    }
    // The episode's load decides most of a reward. Subtracting the mean leaves the effect of the choices.
    const double mean_reward =
        std::accumulate(rewards.begin(), rewards.end(), 0.0) / static_cast<double>(rewards.size());
    for (std::size_t i = 0; i + 1 < decisions.size(); ++i) {
      const Choice& next = decisions[i + 1].choice;
      dqn_.remember({decisions[i].choice.state, static_cast<std::uint32_t>(decisions[i].action),
                     static_cast<float>(rewards[i] - mean_reward), kPaperDiscount, next.state, next.allowed});
    }
  }

  bool as_published_;
  Dqn dqn_;
};

}  // namespace

std::unique_ptr<Learner> make_drs_learner(const Federation& federation, Settings settings,
                                          std::uint64_t seed) {
  const std::size_t nodes = federation.clusters.front().node_count();
  if (std::ranges::any_of(federation.clusters,
                          [&](const Cluster& cluster) { return cluster.node_count() != nodes; }))
    throw InputError(
        "a drs model sees every node, so all clusters need the same number of them; give a --federation of "
        "such clusters");
  return std::make_unique<DrsLearner>(nodes, settings, seed);
}

}  // namespace fedsched
