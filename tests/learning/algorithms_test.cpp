// These tests give DQN, PPO and evolution strategies small problems with known answers to learn.
#include "common/inference/inference.hpp"
#include "learning/algorithms/dqn.hpp"
#include "learning/algorithms/evolution.hpp"
#include "learning/algorithms/ppo.hpp"
#include "tests/support/builders.hpp"

namespace fedsched {
namespace {

using testing::FloatNear;

std::vector<float> one_hot(std::size_t position, std::size_t size) {
  std::vector<float> values(size);
  values[position] = 1;
  return values;
}

std::vector<float> outputs(const Network& network, const std::vector<float>& rows) {
  Inference inference;
  const std::span<const float> values = inference.run(network, rows);
  return {values.begin(), values.end()};
}

DqnSettings small_dqn(std::size_t states) {
  return {
      .inputs = states, .actions = 2, .hidden = 16, .learning_rate = 3e-3, .batch = 32, .target_period = 25};
}

TEST(Dqn, LearnsTheExactValuesOfAChainWhereGreedLoses) {
  // In each of three states, action 0 takes 0.3 and ends. Action 1 moves on for nothing, and from the last
  // takes 1.
  DqnSettings settings = small_dqn(3);
  settings.dueling = true;
  Dqn dqn(settings, 1);
  for (std::size_t state = 0; state < 3; ++state) {
    const bool last = state == 2;
    dqn.remember({one_hot(state, 3), 0, 0.3F, 0, one_hot(0, 3), {true, true}});
    dqn.remember({one_hot(state, 3),
                  1,
                  last ? 1.0F : 0.0F,
                  last ? 0.0F : 0.8F,
                  one_hot((state + 1) % 3, 3),
                  {true, true}});
  }
  Random random(1);
  dqn.update(500, random);
  for (const auto& [state, onward] : {std::pair{0U, 0.64F}, {1U, 0.8F}, {2U, 1.0F}}) {
    EXPECT_THAT(outputs(dqn.network(), one_hot(state, 3)),
                ElementsAre(FloatNear(0.3F, 0.02F), FloatNear(onward, 0.02F)));
  }
}

TEST(Dqn, ItsTargetIgnoresAMaskedAction) {
  // State 1 pays 1 for action 0 and 0.2 for action 1. From state 0, action 0 gets there with the better one
  // masked.
  Dqn dqn(small_dqn(2), 2);
  dqn.remember({one_hot(1, 2), 0, 1.0F, 0, one_hot(0, 2), {true, true}});
  dqn.remember({one_hot(1, 2), 1, 0.2F, 0, one_hot(0, 2), {true, true}});
  dqn.remember({one_hot(0, 2), 0, 0, 1, one_hot(1, 2), {false, true}});
  dqn.remember({one_hot(0, 2), 1, 0, 1, one_hot(1, 2), {true, true}});
  Random random(2);
  dqn.update(400, random);
  EXPECT_THAT(outputs(dqn.network(), one_hot(0, 2)),
              ElementsAre(FloatNear(0.2F, 0.02F), FloatNear(1, 0.02F)));
}

TEST(Dqn, ValuesCandidatesThatVaryInNumberAndIgnoresThePadding) {
  // Candidate 1 pays -1 and candidate 2 pays -0.4. A padding row of zeros would be worth more than either.
  DqnSettings settings = small_dqn(4);
  settings.actions = 1;
  Dqn dqn(settings, 1);
  std::vector<float> both = one_hot(1, 4);
  std::ranges::copy(one_hot(2, 4), std::back_inserter(both));
  dqn.remember({one_hot(1, 4), 0, -1, 0, both, {true, true}});
  dqn.remember({one_hot(2, 4), 0, -0.4F, 0, both, {true, true}});
  dqn.remember({std::vector<float>(4), 0, 1, 0, both, {true, true}});
  dqn.remember({one_hot(0, 4), 0, 0, 1, both, {true, true}});
  dqn.remember({one_hot(3, 4), 0, 0, 1, one_hot(1, 4), {true}});
  Random random(1);
  dqn.update(500, random);
  EXPECT_THAT(outputs(dqn.network(), one_hot(0, 4)), ElementsAre(FloatNear(-0.4F, 0.03F)));
  EXPECT_THAT(outputs(dqn.network(), one_hot(3, 4)), ElementsAre(FloatNear(-1, 0.03F)));
}

TEST(Dqn, ExplorationTriesEveryAllowedActionAndNoOther) {
  Random random(3);
  const std::vector<float> values = {9, 1, 2};
  const std::vector<bool> allowed = {false, true, true};
  std::vector<int> counts(3);
  for (int i = 0; i < 1000; ++i) ++counts[explore(values, allowed, 0.5, random)];
  EXPECT_EQ(counts[0], 0);
  EXPECT_NEAR(counts[1], 250, 50);
  EXPECT_EQ(explore(values, allowed, 0, random), 2);
}

TEST(Evolution, FindsTheOptimumThroughStepsAndDespiteEachProblemsOwnDifficulty) {
  const auto solve = [](std::size_t threads) {
    Evolution evolution({{"n", {{{1, 1, {0}, {0}}}}}},
                        {.directions = 20, .noise = 0.1, .learning_rate = 0.02, .threads = threads});
    for (std::uint64_t generation = 0; generation < 150; ++generation) {
      evolution.evolve(
          [](std::size_t direction, const Networks& plus, const Networks& minus) {
            const auto fitness =
                [&](const Networks& networks) {  // a staircase, whose gradient is 0 everywhere
                  const Layer& layer = networks.at("n").layers[0];
                  return (1000 * static_cast<double>(direction)) -
                         std::round(20 * std::hypot(layer.weights[0] - 0.7, layer.biases[0] + 0.4));
                };
            return Evolution::Tries{fitness(plus), fitness(minus)};
          },
          static_cast<std::int64_t>(generation), generation);
    }
    return evolution.networks().at("n").layers[0];
  };
  const Layer found = solve(1);
  EXPECT_NEAR(found.weights[0], 0.7, 0.08);
  EXPECT_NEAR(found.biases[0], -0.4, 0.08);
  EXPECT_TRUE(solve(3) == found);
}

TEST(Ppo, AdvantagesBootstrapThroughACutAndStopAtATrueEnd) {
  std::vector<PpoStep> steps(4);
  steps[0].reward = 1, steps[0].discount = 0;
  steps[1].reward = 2, steps[1].discount = 0.5;
  steps[2].reward = 3, steps[2].discount = 1;
  // TD errors: 1 - 4, then 2 + 0.5 x 6 - 2, then 3 + 10 - 6.
  EXPECT_THAT(estimate_advantages(steps, std::vector<float>{4, 2, 6, 10}, 0.5),
              ElementsAre(-3, 3 + (0.25 * 7), 7));
}

PpoStep among(std::vector<float> features, std::size_t width) {
  PpoStep step;
  step.offsets.resize(features.size() / width);
  step.features = std::move(features);
  return step;
}

TEST(Ppo, LearnsToPickTheCandidateThatMatchesTheContextAmongAnyNumber) {
  // A candidate is (context, trait), each 1 or -1. Only a trait that equals the context pays.
  Ppo ppo({.features = 2, .hidden = 16, .gain = 8, .learning_rate = 3e-3, .batch = 128}, 1);
  Random random(1);
  const auto mean_reward = [&] {
    std::vector<PpoStep> steps;
    double total = 0;
    for (int i = 0; i < 256; ++i) {
      const float context = random.below(2) == 0 ? 1 : -1;
      std::vector<float> features;
      const std::size_t count = 2 + random.below(4);
      const std::size_t right = random.below(count);
      for (std::size_t c = 0; c < count; ++c)
        features.insert(features.end(), {context, c == right ? context : -context});
      PpoStep& step = steps.emplace_back(among(features, 2));
      ppo.act(step, random);
      total += step.reward = step.action == right ? 1 : 0;
    }
    ppo.update({steps}, random);
    return total / 256;
  };
  EXPECT_LT(mean_reward(), 0.45) << "chance is 0.32";
  for (int round = 0; round < 20; ++round) mean_reward();
  EXPECT_GT(mean_reward(), 0.9);
}

TEST(Ppo, GivesUpASmallRewardForALargerLaterOne) {
  // First choose between 0.3 now and nothing; only nothing leads to a state that pays 1.
  Ppo ppo({.features = 4, .hidden = 16, .gain = 8, .learning_rate = 3e-3, .batch = 128}, 2);
  Random random(2);
  const std::vector<float> choices = {1, 0, 0, 0, 0, 1, 0, 0};
  for (int round = 0; round < 20; ++round) {
    std::vector<PpoStep> steps;
    for (int i = 0; i < 100; ++i) {
      PpoStep first = among(choices, 4);
      ppo.act(first, random);
      first.reward = first.action == 0 ? 0.3F : 0;
      first.discount = 0.9F;
      PpoStep second = among(one_hot(2 + first.action, 4), 4);
      ppo.act(second, random);
      second.reward = static_cast<float>(first.action);
      steps.insert(steps.end(), {first, second});
    }
    ppo.update({steps}, random);
  }
  const std::vector<float> scores = outputs(ppo.actor(), choices);
  EXPECT_GT(scores[1], scores[0] + 1);
}

TEST(Ppo, PaddingIsMaskedSoTheUpdateSeesTheProbabilitiesOfActing) {
  // Without learning, libtorch's probabilities in a padded batch must equal those that acting inferred
  // without it.
  Ppo ppo({.features = 3, .gain = 500, .learning_rate = 0}, 3);
  Random random(3);
  std::vector<PpoStep> steps;
  for (int i = 0; i < 200; ++i) {
    std::vector<float> features(3 * (1 + random.below(6)));
    for (float& feature : features) feature = static_cast<float>(random.normal());
    ppo.act(steps.emplace_back(among(features, 3)), random);
  }
  const PpoDiagnostics seen = ppo.update({steps}, random);
  EXPECT_NEAR(seen.kl, 0, 1e-6);
  EXPECT_EQ(seen.clip_fraction, 0);
  EXPECT_GT(seen.entropy, 0.1);
}

}  // namespace
}  // namespace fedsched
