// A tiny run of each method's suite, as it is committed. Generated jobs stand in for the trace.
#include <nlohmann/json.hpp>

#include "tests/e2e/program.hpp"

namespace fedsched {
namespace {

class MethodSuite : public Program, public testing::WithParamInterface<const char*> {};
INSTANTIATE_TEST_SUITE_P(Method, MethodSuite,
                         testing::Values("hierrl", "rlsk", "drs", "ppo-service", "controller"),
                         [](const auto& suite) { return join(split(suite.param, "-"), "_"); });

TEST_P(MethodSuite, TrainsComparesAndReportsWithOneCommand) {
  succeed(
      "fedsched trace generate --jobs 9000 --max-instances 60 --out traces/alibaba-v2017/batch_task.csv.gz");
  const std::string suite =
      std::filesystem::absolute("experiments/suites/" + std::string(GetParam()) + ".yaml");
  EXPECT_THAT(succeed("env FEDSCHED_TRACES=traces fedsched compare " + shell_word(suite) +
                      " --seeds 1 --episodes 1 --out o"),
              HasSubstr("Claims and our results"));
  const auto results = nlohmann::json::parse(file("o/results.json"));
  EXPECT_GE(results["claims"].size(), 2);
  for (const auto& claim : results["claims"]) EXPECT_TRUE(claim["ratio"]["mean"].is_number()) << claim;
  EXPECT_THAT(results["plots"].back()["title"].get<std::string>(), testing::StartsWith("Training "));
  EXPECT_THAT(file("o/report.html"), HasSubstr("strongest heuristic"));
}

TEST_F(Program, ASuitesModelsCanBeUsedAgain) {
  scratch.write("s.yaml", R"(
policies: [least-load, drs]
train: [{policy: drs, episodes: 1, episode_jobs: 30, on: [{name: t, generate: {family: drs-even, seed: 2}}]}]
cases: [{name: c, generate: {family: drs-even, seed: 1}}]
)");
  succeed("fedsched compare s.yaml --seeds 1 --transport zmq --out o");
  EXPECT_THAT(succeed("fedsched compare s.yaml --model drs=o/models/train1-seed1.model --out again"),
              Not(HasSubstr("models/")));
  succeed("fedsched trace generate --family drs-even --out w.csv --federation-out f.yaml");
  succeed(
      "fedsched replay --workload w.csv --federation f.yaml --policy drs --model "
      "drs=o/models/train1-seed1.model --out r");
  EXPECT_EQ(nlohmann::json::parse(file("r/summary.json"))["node_imbalance"],
            nlohmann::json::parse(file("o/results.json"))["runs"][1]["node_imbalance"]);
}

TEST_F(Program, AControllerTrainsPrintsItsTableAndRunsBesideAPolicy) {
  succeed("fedsched trace generate --jobs 200 --max-instances 40 --out g.csv");
  const std::string input = " --workload g.csv --controller q-learning";
  EXPECT_THAT(run("fedsched replay --out o" + input).err,
              HasSubstr("fedsched train --controller q-learning"));
  succeed("fedsched train --episodes 5 --episode-jobs 60 --out q" + input);
  EXPECT_THAT(succeed("fedsched model q"), HasSubstr("best action"));
  EXPECT_THAT(succeed("fedsched compare --policies learned --seeds 1 --model q-learning=q --out o" + input),
              AllOf(HasSubstr("\nlearned+q-learning "), HasSubstr(" kWh")));
}

}  // namespace
}  // namespace fedsched
