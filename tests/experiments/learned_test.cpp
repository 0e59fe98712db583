// These tests run the shipped models on synthetic cases that their training never drew.
#include <fmt/format.h>
#include <gtest/gtest-spi.h>

#include "common/inference/scorer.hpp"
#include "experiments/compare/aggregates.hpp"
#include "policy/shipped_models.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/plain_scheduler.hpp"
#include "tests/support/random_case.hpp"
#include "tests/support/referee.hpp"

namespace fedsched {
namespace {

/// Compares each policy with the first, on three cases of a family. No model may fall back.
std::vector<Aggregate> compare_on_family(Family family, const std::vector<std::string>& policies,
                                         const std::function<void(CaseSpec&)>& change) {
  Suite suite;
  suite.policies = policies;
  suite.baseline = policies.front();
  suite.seeds = 1;
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    CaseSpec& spec = suite.cases.emplace_back();
    spec.generate = GeneratorOptions{.seed = seed};
    spec.generate_family = family;
    change(spec);
  }
  Comparison comparison = plan_comparison(suite, 1);
  run_comparison(comparison, {}, 1);
  EXPECT_THAT(fallback_warnings(comparison), IsEmpty());
  return aggregates(comparison);
}

class Learned : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Family, Learned, testing::ValuesIn(kFamilyNames),
                         [](const auto& family) { return family.param; });

TEST_P(Learned, BeatsLeastLoadOnBothFigures) {
  const Aggregate learned =
      compare_on_family(parse_family(GetParam()), {"least-load", "learned"}, [](CaseSpec&) {})[1];
  EXPECT_LT(learned.makespan.over_baseline.mean, 1);
  EXPECT_LT(learned.mean_jct.over_baseline.mean, 0.8);
}

TEST(LearnedPolicy, StillBeatsLeastLoadWithPoorEstimatesOrSlowMessages) {
  const std::vector<std::function<void(CaseSpec&)>> handicaps = {
      [](CaseSpec& spec) { spec.estimates = Estimates::kNone; },
      [](CaseSpec& spec) { spec.estimate_scale = 3; },
      [](CaseSpec& spec) { spec.message_delay = 2 * kSecond; }};
  for (const auto& handicap : handicaps) {
    double makespan = 1;
    double mean_jct = 1;
    for (const Family family : {Family::kSmall, Family::kBatch, Family::kGpu}) {
      const Aggregate learned = compare_on_family(family, {"least-load", "learned"}, handicap)[1];
      makespan *= learned.makespan.over_baseline.mean;
      mean_jct *= learned.mean_jct.over_baseline.mean;
    }
    EXPECT_LT(makespan, 1);
    EXPECT_LT(mean_jct, 1);
  }
}

TEST(LearnedPolicy, HasShorterWaitsThanEasyPlusOnSites) {
  double log_ratio = 0;
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    SyntheticCase made = generate_case(Family::kSite, seed);
    const Case input{"", std::move(made.workload), std::move(made.federation), false, Estimates::kGiven};
    const auto wait = [&](const char* policy) {
      return run_trial(input, parse_policy(policy), 1, {}).metrics.mean_wait;
    };
    log_ratio += std::log(wait("learned") / wait("easy-plus"));
  }
  EXPECT_LT(log_ratio, 0);
}

TEST(LearnedPolicy, PlacesByBestFitUnlessItsModelHasAPlacer) {
  EXPECT_EQ(parse_policy("learned").parts(), "learned/learned/best-fit");
  EXPECT_EQ(parse_policy("learned", {{"learned", shipped_model("learned-jct")}}).parts(),
            "learned/learned/learned");
}

// Small jobs keep one core or another busy, so the gang needs a reservation long before it starves.
TEST(LearnedPolicy, DrainsNodesForAnOldGangUnderSteadyArrivals) {
  std::string csv = "job,submit,duration,cpu,instances,gang\nwide,3000,600,1,8,true\n";
  for (int i = 0; i < 400; ++i) csv += fmt::format("j{},{},200,1,1,false\n", i, 50 * i);
  const Case input = case_of(csv, {{cluster("c", {amount(8)})}});
  const auto start = [&](const char* policy) {
    return run_trial(input, parse_policy(policy), 1, {}).metrics.worst_wait;
  };
  EXPECT_LT(start("learned"), 1000);
  EXPECT_GT(start("late/shortest/best-fit"), 10'000);
}

TEST(LearnedPolicy, SlowMessagesDoNotTrickleABurstIntoIdleClusters) {
  Case input{"",
             {},
             {{{"a", {{"n", 50, amount(16, 64)}}}, {"b", {{"n", 50, amount(16, 64)}}}}},
             false,
             Estimates::kExact};
  input.message_delay = 2 * kSecond;
  for (JobId id = 0; id < 1000; ++id)
    input.workload.jobs.push_back({*job(id, {task(amount(8, 1))}), {60 * kSecond}});
  for (const char* policy : {"learned", "late/shortest/best-fit"}) {
    // Five waves of a minute, with a round trip before each.
    EXPECT_LE(replay_log(input, parse_policy(policy), 1).runs.back().end, 330 * kSecond) << policy;
  }
}

TEST(LearnedPolicy, DecidesAlikeOnAnyScaleOfTime) {
  SyntheticCase made = generate_case(Family::kSmall, 1);
  Case input{"", made.workload, made.federation, false, Estimates::kExact};
  std::vector<Start> starts = starts_of(replay_log(input, parse_policy("learned"), 1).runs);
  for (Start& start : starts) std::get<0>(start) *= 64;
  for (TraceJob& entry : input.workload.jobs) entry.durations[0] *= 64;
  EXPECT_TRUE(starts_of(replay_log(input, parse_policy("learned"), 1).runs) == starts);
}

TEST(LearnedPolicy, APartWhoseModelOutputsNanFallsBackToAHeuristicAndSaysSo) {
  for (const std::string part : {"route", "order", "place"}) {
    Model model = *shipped_model(part == "place" ? "learned-jct" : "learned");
    Network& network = model.networks.at(part);
    // Finite weights, so that it loads, which give infinity minus infinity.
    network = {{{network.inputs(), 2, std::vector<float>(2 * network.inputs()), {3e38F, 3e38F}},
                {2, 1, {9, -9}, {0}}}};
    Comparison comparison;
    comparison.cases = {random_case(4, 20)};
    comparison.policies = {
        parse_policy("learned",
                     {{kLearned, std::make_shared<const Model>(decode_model(encode_model(model), "m"))}}),
        parse_policy("learned-jct")};
    comparison.seeds = {1};
    run_comparison(comparison, {}, 1);
    EXPECT_THAT(fallback_warnings(comparison),
                ElementsAre(HasSubstr("learned: the model's output was not a number")))
        << part;
    const Case& input = comparison.cases[0];
    const Policy& policy = comparison.policies[0];
    EXPECT_EQ(broken_rule(input, replay_log_allowing_fallback(input, policy, 1)), "") << part;
    EXPECT_NONFATAL_FAILURE(replay_log(input, policy, 1), "fell back to a heuristic");
  }
}

TEST(LearnedPolicy, EachPresetHasItsOwnModelWhichOnlyItsOwnNameReplaces) {
  const Models mine = {
      {"learned", std::make_shared<const Model>(Model{kLearned, {}, {{"objective", "mine"}}, ""})}};
  const auto objective = [&](const char* policy) {
    return parse_policy(policy, mine).models.at(kLearned)->about.at("objective");
  };
  EXPECT_EQ(objective("learned"), "mine");
  EXPECT_EQ(objective("late/learned/best-fit"), "mine");
  EXPECT_EQ(objective("learned-makespan"), "makespan");
  EXPECT_EQ(objective("learned-jct"), "jct");
}

}  // namespace
}  // namespace fedsched
