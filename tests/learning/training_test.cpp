// These tests cover the rewards, the episodes and the training loop of every learned method.
#include "learning/training/training.hpp"

#include <atomic>
#include <set>

#include "common/base/files.hpp"
#include "learning/training/episodes.hpp"
#include "learning/training/holdout.hpp"
#include "policy/feature_sets.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/random_case.hpp"

namespace fedsched {
namespace {

TEST(RlskReward, IsAsComputedByHand) {
  const std::vector capacities = {amount(10, 10), amount(30, 30)};
  EXPECT_DOUBLE_EQ(balance_of(std::vector{amount(5, 5), amount(15, 15)}, capacities).reward(), 0.5);
  // Utilisation 10/40; clusters at 1 and 0 deviate by 0.5.
  EXPECT_DOUBLE_EQ(balance_of(std::vector{amount(10, 10), amount(0, 0)}, capacities).reward(),
                   0.25 - (0.5 * 0.5));
  // In each cluster, resources at 0.8 and 0.2 deviate by 0.3.
  EXPECT_NEAR(balance_of(std::vector{amount(8, 2), amount(24, 6)}, capacities).reward(), 0.5 - (0.5 * 0.3),
              1e-8);
}

TEST(RlskReward, IsAveragedOverTime) {
  BalanceCurve curve({{cluster("c", {amount(10)})}});
  ReplayLog log;
  log.samples = {{10 * kSecond, 0, amount(10), 0}, {20 * kSecond, 0, amount(5), 0}};
  curve.add(log);
  EXPECT_DOUBLE_EQ(curve.mean(0, 40 * kSecond).reward(), (0 + 10 + (20 * 0.5)) / 40);
}

Case small_case(std::int32_t nodes_each = 1) {
  CaseSpec spec;
  spec.generate = GeneratorOptions{200, 1, 200};
  Case input = load_case(spec);
  for (Cluster& each : input.federation.clusters) each.groups = {{"node", nodes_each, amount(16, 44)}};
  return input;
}

TEST(Episodes, NeverTrainOnTheJobsThatValidate) {
  const Case input = small_case();
  const Episodes episodes = windows_of(input, 20, 1);
  ASSERT_EQ(episodes.validation.size(), 2);
  EXPECT_EQ(episodes.validation[0].source.workload.jobs.front().job.name, "synthetic-160");
  for (std::int64_t number = 1; number < 500; ++number) {
    ASSERT_LT(std::stoi(episodes.training(number).source.workload.jobs.back().job.name.substr(
                  kSyntheticPrefix.size())),
              160);
  }
}

TEST(Holdout, IsTheLastFifthAndSharesNoJobWithTraining) {
  const Holdout parts = split_holdout(small_case());
  EXPECT_EQ(parts.earlier.workload.jobs.back().job.name, "synthetic-159");
  EXPECT_EQ(parts.last.workload.jobs.front().job.name, "synthetic-160");
  EXPECT_EQ(parts.last.workload.jobs.size(), 40);
}

class Training : public testing::TestWithParam<const char*> {
 protected:
  TrainingPlan plan(const std::string& out, std::int64_t episodes, bool resume = false) {
    const std::string method = GetParam();
    return {parse_policy(method == "q-learning" ? "late/shortest/best-fit+q-learning" : method),
            episodes,
            1,
            resume,
            scratch.path(out),
            "test",
            find_objective("jct"),
            /*from_scratch=*/true};
  }

  TrainingResult run(const TrainingPlan& chosen, std::int64_t interrupt_after = -1) {
    std::atomic<bool> stop = false;
    return train(windows_of(input, 40, 1), chosen,
                 {[&] {
                    if (stop) throw Interrupted();
                  },
                  [&](const CurvePoint& point, bool /*best*/) { stop = point.episode == interrupt_after; }});
  }

  Scratch scratch;
  /// Placing needs many nodes to choose among, and ordering needs a queue.
  Case input = small_case(std::set<std::string>{"learned", "hierrl"}.contains(GetParam()) ? 1 : 12);
};
INSTANTIATE_TEST_SUITE_P(Method, Training,
                         testing::Values("rlsk", "ppo", "learned", "hierrl", "drs", "q-learning"),
                         [](const auto& method) { return join(split(method.param, "-"), "_"); });

TEST_P(Training, ImprovesAndAfterAnInterruptionResumesAsIfItHadNeverStopped) {
  const TrainingResult straight = run(plan("straight", 10));
  EXPECT_GT(straight.best.validation_reward, straight.untrained.validation_reward);

  const Policy trained =
      parse_policy(plan("straight", 10).policy.name, load_models({{GetParam(), scratch.path("straight")}}));
  EXPECT_THAT(replay_log(input, trained, 1).runs, Not(IsEmpty())) << "and it does not fall back";

  EXPECT_TRUE(run(plan("resumed", 10), 5).interrupted);
  EXPECT_EQ(load_model(scratch.path("resumed")).method, GetParam()) << "the best so far is kept";
  EXPECT_THAT(input_error([&] { run(plan("resumed", 10)); }), HasSubstr("unfinished run; add --resume"));
  EXPECT_FALSE(run(plan("resumed", 10, true)).interrupted);
  EXPECT_EQ(read_file(scratch.path("resumed")), read_file(scratch.path("straight")));
  EXPECT_EQ(read_file(scratch.path("resumed.curve.csv")), read_file(scratch.path("straight.curve.csv")));
  EXPECT_EQ(split(read_file(scratch.path("resumed.curve.csv")), "\n").size(), 1 + 4)
      << "episodes 0, 1, 5 and 10";
}

TEST_P(Training, AnEarlyInterruptionLeavesAnEarlierModelAsItWas) {
  scratch.write("m", "earlier");
  EXPECT_THROW(run(plan("m", 10), 0), Interrupted);
  EXPECT_EQ(read_file(scratch.path("m")), "earlier");
  EXPECT_THAT(scratch.list(), ElementsAre("m"));
}

TEST_P(Training, RefusesToResumeFromOtherDataOrADamagedCheckpoint) {
  run(plan("m", 1));
  ++input.workload.jobs[3].durations[0];
  EXPECT_THAT(input_error([&] { run(plan("m", 2, true)); }),
              HasSubstr("m.checkpoint: it was made with another"));
  std::string bytes = read_file(scratch.path("m.checkpoint"));
  bytes[bytes.size() / 2] ^= 1;
  scratch.write("m.checkpoint", bytes);
  EXPECT_THAT(input_error([&] { run(plan("m", 2, true)); }),
              HasSubstr("m.checkpoint: the checkpoint is damaged"));
}

TEST_P(Training, RecordsItsFeatureSetsAndResumesOnlyFromThose) {
  run(plan("m", 1));
  const Model trained = load_model(scratch.path("m"));
  EXPECT_EQ(trained.feature_sets.size(), trained.networks.size());
  EXPECT_NO_THROW(check_feature_sets(trained));
  const auto resume_with = [&](const std::map<std::string, std::string>& feature_sets) {
    Checkpoint checkpoint = load_checkpoint(scratch.path("m.checkpoint"));
    Model best = trained;
    best.feature_sets = feature_sets;
    checkpoint.best_model = encode_model(best);
    save_checkpoint(checkpoint, scratch.path("m.checkpoint"));
    run(plan("m", 1, true));
  };
  EXPECT_THAT(input_error([&] { resume_with({{trained.networks.begin()->first, "from-the-future"}}); }),
              AllOf(HasSubstr("m.checkpoint: "), HasSubstr("feature set 'from-the-future'")));
  if (std::ranges::any_of(trained.feature_sets, [](const auto& set) { return !set.second.ends_with("-v1"); }))
    return;
  resume_with({});
  EXPECT_EQ(load_model(scratch.path("m")).feature_sets, trained.feature_sets);
}

TEST(TrainingPlan, HasThePapersSettingsIfAskedOrIfItsCheckpointHas) {
  const Case input = small_case(4);
  const Scratch scratch;
  const auto features = [&](const char* out, std::optional<Settings> settings, bool resume = false) {
    TrainingPlan plan{parse_policy("rlsk"), resume ? 2 : 1, 1, resume, scratch.path(out), "test"};
    plan.settings = settings;
    train(windows_of(input, 40, 1), plan, {[] {}, [](const CurvePoint& /*point*/, bool /*best*/) {}});
    return load_model(plan.out).feature_set_id("q");
  };
  EXPECT_EQ(features("revised", std::nullopt), "rlsk-q-v2");
  EXPECT_EQ(features("paper", Settings::kPaper), "rlsk-q-v1");
  EXPECT_EQ(features("paper", std::nullopt, true), "rlsk-q-v1");
  EXPECT_THAT(input_error([&] { features("revised", Settings::kPaper, true); }),
              HasSubstr("made with another"));
}

TEST(TrainingPlan, NeedsExactlyOneLearnedPartWithoutAModel) {
  const Models rlsk = {{"rlsk", std::make_shared<const Model>()}};
  EXPECT_EQ(method_to_train(parse_policy("rlsk/shortest/ppo", rlsk)), "ppo");
  EXPECT_THAT(input_error([] { method_to_train(parse_policy("rlsk/shortest/ppo")); }),
              HasSubstr("one part is trained at a time"));
  EXPECT_EQ(method_to_train(parse_policy("rlsk-ppo")), "rlsk");
  EXPECT_EQ(method_to_train(parse_policy("rlsk-ppo", rlsk)), "ppo");
  EXPECT_THAT(input_error([] { method_to_train(parse_policy("ray")); }), HasSubstr("no learned part"));
}

}  // namespace
}  // namespace fedsched
