// This learner trains `rlsk` with the DQN, for high and balanced utilisation.
#include <algorithm>
#include <cmath>
#include <utility>

#include "common/inference/inference.hpp"
#include "experiments/metrics/balance.hpp"
#include "global/policies/rlsk.hpp"
#include "learning/algorithms/dqn.hpp"
#include "learning/methods/learner.hpp"

namespace fedsched {
namespace {

/// Rewards this far ahead count 1/e.
constexpr double kHorizonSeconds = 100;
/// Brings the differences between actions well above the noise of a step of Adam.
constexpr double kRewardScale = 5;
/// Decisions at one moment would otherwise be undiscounted, and their values could feed on each other for
/// ever.
constexpr Time kShortestStep = 2 * kSecond;

/// Episodes over which exploration falls to 1/e.
constexpr double kEpsilonDecay = 20;
constexpr std::size_t kUpdatesPerEpisode = 60;
/// The transitions of an episode are thinned to about this many, so that one long episode does not fill the
/// memory.
constexpr std::size_t kMostTransitions = 1000;

struct Decision {
  RlskQuestion question;
  std::size_t action;
};

std::span<const float> row_of(const RlskQuestion& question, std::size_t action) {
  return std::span(question.state).subspan(action * kRouteColumns.size(), kRouteColumns.size());
}

class RlskLearner final : public Learner {
 public:
  RlskLearner(std::size_t clusters, Settings settings, std::uint64_t seed)
      : settings_(settings),
        dqn_(settings == Settings::kPaper ? DqnSettings{.inputs = rlsk_state_size(clusters),
                                                        .actions = rlsk_action_count(clusters),
                                                        .dueling = true,
                                                        .learning_rate = 3e-4}
                                          : DqnSettings{.inputs = kRouteColumns.size(),
                                                        .actions = 1,
                                                        .hidden = 32,
                                                        .learning_rate = 1e-3},
             seed) {}

  EpisodeResult learn(const Episodes& episodes, std::int64_t number, PolicyParts parts, std::uint64_t seed,
                      const LogSink& sink) override {
    const Episode episode = episodes.training(number);
    Random random(seed);
    const double epsilon = exploration_rate(number, kEpsilonDecay);
    const Network network = dqn_.network();
    Inference inference;
    std::vector<Decision> decisions;
    parts.router = [&](std::size_t /*clusters*/) {
      return make_rlsk_router(settings_, [&](const RlskQuestion& question) {
        decisions.push_back(
            {question, explore(inference.run(network, question.state), question.allowed, epsilon, random)});
        return decisions.back().action;
      });
    };
    const BalanceCurve rewards = replay(episode, parts, sink, episode.cut);
    remember(decisions, rewards, random);
    const double loss = dqn_.update(kUpdatesPerEpisode, random);

    const auto delays =
        std::ranges::count(decisions, episode.input.federation.clusters.size(), &Decision::action);
    const double delay_share =
        static_cast<double>(delays) / static_cast<double>(std::max<std::size_t>(decisions.size(), 1));
    return {rewards.mean(episode.start, episode.cut).reward(), {epsilon, loss, delay_share}};
  }

  [[nodiscard]] std::vector<std::string> diagnostic_names() const override {
    return {"epsilon", "loss", "delay_share"};
  }

  [[nodiscard]] double evaluate(const Episode& episode, PolicyParts parts,
                                const LogSink& sink) const override {
    return replay(episode, parts, sink, kNever).mean(episode.start, episode.cut).reward();
  }

  [[nodiscard]] Model model() const override {
    return make_model("rlsk", settings_ == Settings::kPaper ? kRlskPaperFeatureSet : kRlskFeatureSet,
                      dqn_.network());
  }
  [[nodiscard]] std::string save() const override { return dqn_.save(); }
  void restore(const std::string& bytes) override { dqn_.restore(bytes); }

 private:
  static BalanceCurve replay(const Episode& episode, const PolicyParts& parts, const LogSink& sink,
                             Time cut) {
    BalanceCurve rewards(episode.input.federation);
    const auto both = [&](const ReplayLog& log) {
      rewards.add(log);
      sink(log);
    };
    replay_in_process(episode.input, parts, both, cut);
    return rewards;
  }

  /// A value is a discounted mean of the reward, so it has the reward's scale. The last decision has no
  /// successor before the cut; it only supplies the next state of the one before.
  void remember(const std::vector<Decision>& decisions, const BalanceCurve& rewards, Random& random) {
    const double keep = static_cast<double>(kMostTransitions) / static_cast<double>(decisions.size() + 1);
    for (std::size_t i = 0; i + 1 < decisions.size(); ++i) {
      if (random.uniform() > keep) continue;
      const RlskQuestion& now = decisions[i].question;
      const RlskQuestion& next = decisions[i + 1].question;
      const Time elapsed = std::max(next.now - now.now, kShortestStep);
      const double discount = std::exp(-to_seconds(elapsed) / kHorizonSeconds);
      Transition step{now.state,  static_cast<std::uint32_t>(decisions[i].action),
                      0,          static_cast<float>(discount),
                      next.state, next.allowed};
      double reward = (1 - discount) * rewards.mean(now.now, now.now + elapsed).reward();
      if (settings_ == Settings::kRevised) {
        // Values then leave out the reward that was being earned anyway, which no action changes.
        const auto level = [&](Time at) { return rewards.mean(at - 1, at).reward(); };
        reward += (discount * level(next.now)) - level(now.now);
        const std::span<const float> row = row_of(now, std::exchange(step.action, 0));
        step.state.assign(row.begin(), row.end());
      }
      step.reward = static_cast<float>(kRewardScale * reward);
      dqn_.remember(std::move(step));
    }
  }

  Settings settings_;
  Dqn dqn_;
};

}  // namespace

std::unique_ptr<Learner> make_rlsk_learner(std::size_t clusters, Settings settings, std::uint64_t seed) {
  return std::make_unique<RlskLearner>(clusters, settings, seed);
}

}  // namespace fedsched
