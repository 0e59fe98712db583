#include <nlohmann/json.hpp>

#include "tests/e2e/program.hpp"

namespace fedsched {
namespace {

using nlohmann::json;

class Commands : public Program {
 protected:
  void SetUp() override {
    scratch.write("w.csv",
                  "job,task,submit,duration,estimate,instances,cpu,memory,gpu,after\n"
                  "etl,extract,0,120,100,8,0.5,2Gi,0,\netl,load,0,30,45,1,2,512Mi,0.25,extract\nhuge,t,0,1,1,"
                  "1,99,0,0,\n");
    scratch.write("f.yaml",
                  "clusters:\n  - name: east\n    nodes:\n      - {name: big, count: 2, cpu: 8, memory: "
                  "32Gi, gpu: 1}\n");
  }
};

TEST_F(Commands, ReplayWritesItsThreeFilesAndReportsTheJobThatFitsNowhere) {
  const Outcome outcome =
      run("fedsched replay --workload w.csv --federation f.yaml --policy first-fit --out o");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out,
              AllOf(HasSubstr("150 s"), HasSubstr("given by the workload"), HasSubstr("o/report.html")));
  EXPECT_THAT(outcome.err,
              HasSubstr("job 'huge': task 't' needs cpu 99, memory 0, and no node has more than cpu 8"));
  EXPECT_THAT(scratch.list("o"), ElementsAre("report.html", "schedule.csv", "summary.json"));
  EXPECT_THAT(file("o/schedule.csv"),
              testing::EndsWith("etl,extract,7,east,big-0,0,120,\netl,load,0,east,big-0,120,150,0\n"));
  const json summary = json::parse(file("o/summary.json"));
  const json expected = {
      {"policy", "first-fit"}, {"seed", 1},          {"jobs", 1},       {"instances", 9},
      {"skipped_rows", 0},     {"unschedulable", 1}, {"makespan", 150}, {"makespan_bound", 150},
      {"mean_jct", 150},       {"p99_jct", 150},     {"mean_wait", 0},  {"imbalance", 0}};
  for (const auto& field : expected.items())
    EXPECT_TRUE(summary.at(field.key()) == field.value()) << field.key();
  EXPECT_DOUBLE_EQ(summary.at("utilization").get<double>(), ((4 * 120) + (2 * 30)) / (16 * 150.0));
}

TEST_F(Commands, ASizedFederationIsWrittenAndGivesTheSameScheduleAgain) {
  EXPECT_THAT(succeed("fedsched replay --workload w.csv --out a"), HasSubstr("sized to the workload"));
  succeed("fedsched replay --workload w.csv --federation a/federation.yaml --out b");
  EXPECT_EQ(file("a/schedule.csv"), file("b/schedule.csv"));
  succeed("fedsched replay --workload w.csv --out a --no-schedule");
  EXPECT_THAT(scratch.list("a"), ElementsAre("federation.yaml", "report.html", "summary.json"));
}

TEST_F(Commands, ASizedFederationIsReplacedOnlyWhileItIsUnedited) {
  succeed("fedsched replay --workload w.csv --out a");
  const std::string sized = file("a/federation.yaml");
  succeed("fedsched replay --workload w.csv --federation a/federation.yaml --out a");
  EXPECT_EQ(file("a/federation.yaml"), sized);
  succeed("fedsched replay --workload w.csv --federation f.yaml --out a");
  EXPECT_THAT(scratch.list("a"), ElementsAre("report.html", "schedule.csv", "summary.json"));
  scratch.write("a/federation.yaml", sized + "# mine\n");
  EXPECT_EQ(run("fedsched replay --workload w.csv --out a").status, 2);
}

TEST_F(Commands, AReplayInWhichNothingFitsShowsNoFigures) {
  scratch.write("huge.csv", "job,duration,cpu\nhuge,1,99\n");
  EXPECT_THAT(succeed("fedsched replay --workload huge.csv --federation f.yaml --out o"),
              AllOf(HasSubstr("No job could run"), Not(HasSubstr("makespan"))));
  EXPECT_EQ(json::parse(file("o/summary.json")).at("unschedulable").get<int>(), 1);
}

TEST_F(Commands, TraceCommandsTakePipesAndRefuseFlagsThatDoNotApply) {
  scratch.write("log", "earlier\n");
  succeed("sh -c 'gzip <w.csv | fedsched trace convert /dev/stdin --out /dev/stdout >>log'");
  EXPECT_THAT(file("log"), testing::StartsWith("earlier\njob,task,"));
  EXPECT_THAT(run("sh -c 'tar c w.csv | fedsched trace inspect /dev/stdin'").err,
              HasSubstr("extract the one to read"));
  EXPECT_THAT(run("fedsched trace inspect w.csv --clusters 2").err, HasSubstr("holds jobs"));
  EXPECT_THAT(run("fedsched trace convert f.yaml --jobs 2 --out x").err, HasSubstr("holds machines"));
}

TEST_F(Commands, BadInputGetsStatusTwoAndLeavesEarlierResultsAsTheyWere) {
  succeed("fedsched replay --workload w.csv --federation f.yaml --out o");
  scratch.write("o/federation.yaml", file("f.yaml"));
  const auto snapshot = [&] {
    std::vector<std::string> contents;
    for (const std::string& name : scratch.list("o"))
      contents.insert(contents.end(), {name, file("o/" + name)});
    return contents;
  };
  const std::vector<std::string> before = snapshot();
  scratch.write("bad.csv", "job,duration,cpu\na,-1,1\n");
  scratch.write("cut.model", encode_model(random_model("ppo", "actor", 9, 1)).substr(0, 100));
  scratch.write("two.model", encode_model(random_model("rlsk", "q", 10, 3)));
  const std::string good = "replay --workload w.csv --federation f.yaml ";
  const std::vector<std::pair<std::string, std::string>> rows = {
      {"replay --workload bad.csv", "bad.csv:2: duration '-1' is negative; write"},
      {"replay --workload absent.csv", "absent.csv: cannot read it"},
      {"replay --workload w.csv", "a sized federation would replace this one"},
      {"replay --worklaod w.csv", "did you mean --workload?"},
      {"repaly", "did you mean 'replay'?"},
      {good + "--policy best", "least-load, random"},
      {good + "--policy ppo --model ppo=cut.model",
       "cut.model: this is not a fedsched model, or it is damaged"},
      {good + "--policy ppo --model ppo=two.model", "two.model: this model was trained for 'rlsk'"},
      {good + "--policy rlsk --model rlsk=two.model --transport zmq",
       "two.model: this rlsk model was trained for 2 clusters"},
      {good + "--transport tcp", "Known: inproc, zmq"},
      {good + "--seed -1", "--seed: '-1' is not allowed"},
      {good + "--clusters 2", "cut only a machine table"},
      {"compare --workload w.csv", "give --workload and --policies"},
      {"compare f.yaml --at-once", "does not go with a suite file"}};
  for (const auto& [arguments, message] : rows) {
    const Outcome outcome = run("fedsched " + arguments + " --out o");
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_TRUE(snapshot() == before) << arguments;
  }
}

TEST_F(Commands, EveryHelpHasAnExampleAndPoliciesDescribesEveryPart) {
  for (const char* command : {"", "demo", "replay", "compare", "train", "policies", "trace", "trace inspect",
                              "trace convert", "trace generate"}) {
    EXPECT_THAT(succeed(std::string("fedsched ") + command + " --help"),
                HasSubstr("Example:\n  fedsched " + std::string(command)));
  }
  EXPECT_THAT(succeed("fedsched policies"),
              AllOf(HasSubstr("least-work"), HasSubstr("tetris"), HasSubstr("kube-scheduler 1.34")));
}

TEST_F(Commands, GeneratedJobsStayLabelledThroughConvertInspectAndCompare) {
  succeed("fedsched trace generate --jobs 40 --max-instances 50 --out g.csv");
  succeed("fedsched trace convert g.csv --jobs 30 --at-once --out c.csv");
  EXPECT_THAT(succeed("fedsched trace inspect c.csv"),
              AllOf(HasSubstr("30 synthetic jobs"), HasSubstr("from 0 s to 0 s")));
  EXPECT_EQ(run("fedsched trace convert g.csv --out ./g.csv").status, 2);
  EXPECT_THAT(succeed("fedsched compare --workload c.csv --policies random,ray --seeds 2 --out o"),
              HasSubstr("has the lowest makespan"));
  const std::vector<std::string> rows = split(file("o/results.csv"), "\n");
  ASSERT_EQ(rows.size(), 1 + 4);
  EXPECT_THAT(rows[4], testing::StartsWith("c.csv (synthetic),true,noisy,ray,2,30,"));
  EXPECT_TRUE(json::parse(file("o/results.json")).at("synthetic").get<bool>());
}

TEST_F(Commands, TheReportDrawsEveryChartInABrowserWithoutAnError) {
  succeed("fedsched trace generate --jobs 40 --max-instances 50 --out g.csv");
  succeed("fedsched compare --workload g.csv --policies least-load,ray --out o");
  const Outcome browser = run(browser_command("o/report.html"));
  ASSERT_EQ(browser.status, 0) << browser.err;
  EXPECT_THAT(browser.err, Not(HasSubstr("CONSOLE")));
  int drawn = 0;  // Chart.js sets the size of each canvas that it takes
  for (const std::string& tag : split(browser.out, "<"))
    drawn += tag.starts_with("canvas") && tag.find(" width=") != std::string::npos ? 1 : 0;
  EXPECT_EQ(drawn, 2 + (2 * 4));
}

TEST_F(Commands, TheWholeRealTraceReplays) {
  if (real_traces().empty()) GTEST_SKIP() << "FEDSCHED_TRACES is not set";
  const std::string folder = shell_word(std::filesystem::absolute(real_traces() / "alibaba-v2017").string());
  succeed("fedsched replay --workload " + folder + "/batch_task.csv.gz --federation " + folder +
          "/server_event.csv --clusters 4 --policy least-load --no-schedule --out o");
  const json summary = json::parse(file("o/summary.json"));
  EXPECT_EQ(summary.at("jobs").get<int>(), 11'625);
  EXPECT_EQ(summary.at("instances").get<int>(), 10'134'838);
  EXPECT_EQ(summary.at("skipped_rows").get<int>(), 13'717);
}

}  // namespace
}  // namespace fedsched
