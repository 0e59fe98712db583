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

TEST_F(Program, TheKthSuiteTrainsOnTheFirstHalfAndJudgesOnTheSecond) {
  std::string log = "; Version: 2.2\n";
  for (int job = 1; job <= 14'300; ++job) {
    const std::string processors = std::to_string(1 + (job * 7 % 40));
    log += join({std::to_string(job), std::to_string(job * 40), "0", std::to_string(10 + (job * 13 % 200)),
                 processors, "-1 -1", processors, "300 -1 1 1 1 -1 -1 -1 -1 -1\n"},
                " ");
  }
  scratch.write("traces/swf/KTH-SP2-1996.swf.gz", log);
  succeed("env FEDSCHED_TRACES=traces fedsched compare " +
          shell_word(std::filesystem::absolute("experiments/suites/kth.yaml").string()) +
          " --seeds 1 --episodes 1 --out o");
  const auto results = nlohmann::json::parse(file("o/results.json"));
  EXPECT_EQ(results["runs"][0]["jobs"], 55);
  EXPECT_EQ(results["claims"][0]["figure"], "bounded_slowdown");
  EXPECT_THAT(succeed("fedsched model o/models/train1-seed1.model"),
              AllOf(HasSubstr("slowdown"), HasSubstr("14,245 jobs")));
}

TEST_F(Program, ThePackingSuiteReportsEachList) {
  std::string pods =
      "name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,qos,pod_phase,creation_time,deletion_time,"
      "scheduled_time\n";
  for (int pod = 0; pod < 4040; ++pod)
    pods += "p" + std::to_string(pod) + ",1000,1024,1," + std::to_string(100 * (1 + (pod % 10))) +
            ",,LS,Running,0,9,0\n";
  for (const std::string list : {"default", "gpuspec33", "multigpu50"})
    scratch.write("traces/alibaba-gpu-v2023/openb_pod_list_" + list + ".csv", pods);
  std::string nodes = "sn,cpu_milli,memory_mib,gpu,model\n";
  for (int node = 0; node < 250; ++node) nodes += "n" + std::to_string(node) + ",96000,393216,8,G2\n";
  scratch.write("traces/alibaba-gpu-v2023/openb_node_list_gpu_node.csv", nodes);
  succeed("env FEDSCHED_TRACES=traces fedsched compare " +
          shell_word(std::filesystem::absolute("experiments/suites/packing.yaml").string()) +
          " --seeds 1 --out o");
  const auto runs = nlohmann::json::parse(file("o/results.json"))["runs"];
  EXPECT_EQ(runs.size(), 4 * 5);
  for (const auto& each : runs)
    EXPECT_THAT(each["gpu_allocated"].get<double>(), AllOf(testing::Gt(70), testing::Le(100))) << each;
  succeed("env FEDSCHED_TRACES=traces fedsched compare " +
          shell_word(std::filesystem::absolute("experiments/suites/ppo-packing.yaml").string()) +
          " --seeds 1 --out served");
  EXPECT_GT(nlohmann::json::parse(file("served/results.json"))["claims"][0]["ratio"]["mean"].get<double>(),
            0.9);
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
