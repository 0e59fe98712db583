// These tests run `fedsched train`, and use its models, as a user would.
#include <csignal>

#include "policy/shipped_models.hpp"
#include "tests/e2e/program.hpp"

namespace fedsched {
namespace {

constexpr const char* kTrain = "fedsched train --workload g.csv --episode-jobs 30 ";

TEST_F(Program, TrainedModelsCombineAndRunOverZeroMq) {
  succeed("fedsched trace generate --jobs 100 --max-instances 40 --out g.csv");
  EXPECT_THAT(succeed(kTrain + std::string("--policy rlsk --episodes 2 --out r")),
              HasSubstr("--model rlsk=r"));
  succeed(kTrain + std::string("--policy rlsk/shortest/ppo --model rlsk=r --episodes 2 --out p"));
  EXPECT_THAT(file("p.curve.csv"), HasSubstr("kl,clip_fraction,entropy,explained_variance\n0,"));
  EXPECT_THAT(
      succeed("fedsched compare --workload g.csv --policies least-load,rlsk/shortest/ppo --model rlsk=r "
              "--model ppo=p --seeds 1 --transport zmq --out o"),
      HasSubstr("\nrlsk/shortest/ppo "));
}

TEST_F(Program, TuningLearnedEndsWithAComparisonOnTheHoldout) {
  succeed("fedsched trace generate --jobs 100 --max-instances 40 --out g.csv");
  EXPECT_THAT(succeed(kTrain + std::string("--policy learned --objective jct --episodes 2 --out m")),
              AllOf(HasSubstr("On the last 20 synthetic jobs"), HasSubstr("\nshipped model "),
                    HasSubstr("Against the shipped model"), HasSubstr("Against the best heuristic")));
  EXPECT_EQ(load_model(scratch.path("m")).about.at("objective"), "jct");
  EXPECT_EQ(load_model(scratch.path("m")).feature_sets.at("route"), "learned-route-v1");
  succeed("fedsched replay --workload g.csv --model learned=m --out o");
}

TEST_F(Program, TuningAPresetBesideAControllerKeepsItsObjectiveAndItsName) {
  succeed("fedsched trace generate --jobs 100 --max-instances 40 --out g.csv");
  EXPECT_THAT(succeed(kTrain + std::string("--policy learned-jct+threshold --episodes 1 --out m")),
              HasSubstr("--model learned-jct=m"));
  EXPECT_EQ(load_model(scratch.path("m")).about.at("objective"), "jct");
}

TEST_F(Program, TuningOnePartLeavesTheOthersAsShipped) {
  succeed("fedsched trace generate --jobs 100 --max-instances 40 --out g.csv");
  succeed(kTrain + std::string("--policy late/learned/best-fit --episodes 5 --out m"));
  const auto weights = [](const Model& model) { return model.networks.at("route").layers[0].weights; };
  EXPECT_EQ(weights(load_model(scratch.path("m"))), weights(*shipped_model("learned")));
}

TEST_F(Program, AModelShowsItsFeatureSetsAndAnUnknownOneIsRefusedEvenForAnUnusedNetwork) {
  succeed("fedsched trace generate --jobs 100 --max-instances 40 --out g.csv");
  Model model = *shipped_model("learned");
  model.feature_sets["route"] = "from-the-future";
  scratch.write("newer", encode_model(model));
  EXPECT_THAT(succeed("fedsched model newer"),
              HasSubstr("learned-order-v2, from-the-future, learned-route-v2"));
  for (const std::string command : {"replay --policy", "compare --policies", "train --policy"}) {
    const Outcome outcome =
        run("fedsched " + command + " late/learned/best-fit --workload g.csv --model learned=newer --out o");
    EXPECT_EQ(outcome.status, 2) << command;
    EXPECT_THAT(outcome.err,
                HasSubstr("newer: the network 'route' was trained on the feature set 'from-the-future'"));
  }
}

TEST_F(Program, TrainingSaysWhatItCannotDo) {
  succeed("fedsched trace generate --jobs 100 --max-instances 40 --out g.csv");
  EXPECT_THAT(run(kTrain + std::string("--time-limit 0.000001 --out m")).err,
              HasSubstr("raise --time-limit"));
  EXPECT_THAT(run("fedsched train --from-scratch --estimates none --out m").err,
              HasSubstr("--estimates needs --workload"));

  std::string jobs = "job,submit,duration,cpu\n";
  for (int i = 0; i < 20; ++i)
    jobs += "j" + std::to_string(i) + "," + std::to_string(i) + (i < 16 ? ",9,1\n" : ",9,99\n");
  scratch.write("late.csv", jobs);
  scratch.write("f.yaml", "clusters: [{name: a, nodes: [{name: n, count: 1, cpu: 2, memory: 1Gi}]}]");
  EXPECT_THAT(succeed("fedsched train --workload late.csv --federation f.yaml --episodes 1 --out m"),
              AllOf(HasSubstr("there is no verdict"), Not(HasSubstr("Against"))));
  EXPECT_THAT(run("fedsched replay --workload g.csv --policy learned-jct --model learned=m --out o").err,
              HasSubstr("--model learned has no effect"));
}

TEST_F(Program, TrainingShowsProgressAndKeepsItsBestModelOnCtrlC) {
  succeed("fedsched trace generate --jobs 100 --max-instances 40 --out g.csv");
  Launched training(scratch, kTrain + std::string("--policy ppo --episodes 1000000 --out p"));
  ASSERT_TRUE(eventually([&] { return training.err_so_far().find("episode    5 of") != std::string::npos; }));
  ::kill(training.id(), SIGINT);
  EXPECT_THAT(training.wait().err, HasSubstr("the best model is kept"));
  succeed("fedsched replay --workload g.csv --policy ppo --model ppo=p --out o");
}

TEST_F(Program, TheAgentsProgramDoesNotLoadLibtorch) {
  const std::string libraries = succeed("ldd \"$(command -v fedsched)\"");
  EXPECT_THAT(libraries, AllOf(HasSubstr("libzmq"), Not(HasSubstr("torch"))));
}

}  // namespace
}  // namespace fedsched
