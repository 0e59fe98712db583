#include <csignal>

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

TEST_F(Program, TuningLearnedEndsWithAVerdictOnJobsThatItHeldBack) {
  succeed("fedsched trace generate --jobs 100 --max-instances 40 --out g.csv");
  EXPECT_THAT(succeed(kTrain + std::string("--policy learned --objective jct --episodes 2 --out m")),
              AllOf(HasSubstr("On the last 20 synthetic jobs"), HasSubstr("learned-jct (shipped)"),
                    HasSubstr("Against the shipped model"), HasSubstr("Against the best heuristic")));
  EXPECT_EQ(load_model(scratch.path("m")).about.at("objective"), "jct");
  succeed("fedsched replay --workload g.csv --model learned=m --out o");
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
