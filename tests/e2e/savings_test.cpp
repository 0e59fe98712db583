// The tutorial's own commands, against stand-ins for sacct and kubectl, and a live federation's history.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tests/e2e/live_federation.hpp"

namespace fedsched {
namespace {

class Tutorial : public Program {
 protected:
  /// Runs the tutorial's blocks of commands in order, except those that have any of these words.
  void follow(const std::vector<std::string>& left_out) {
    const std::string page = read_file("docs/savings.md");
    const std::string fence = "```sh\n";
    std::string script = "set -e\nPATH=$PWD:$PATH\nchmod +x sacct kubectl\n";
    for (std::size_t at = page.find(fence); at != std::string::npos; at = page.find(fence, at + 1)) {
      const std::string block = page.substr(at + fence.size(), page.find("```", at + 1) - at - fence.size());
      if (std::ranges::none_of(
              left_out, [&](const std::string& word) { return block.find(word) != std::string::npos; }))
        script += block;
    }
    // Sixty jobs of two hours, two minutes apart, of which each third has GPUs. All waited ten minutes.
    std::string rows = "JobID|User|Account|Submit|Eligible|Start|Elapsed|Timelimit|State|AllocTRES\n";
    std::vector<std::string> pods;
    for (int i = 0; i < 60; ++i) {
      const auto time = [&](int more) {
        return fmt::format("2025-05-05T{:02}:{:02}:00", ((2 * i) + more) / 60, ((2 * i) + more) % 60);
      };
      const int gpus = i % 3 == 0 ? 4 : 0;
      rows += fmt::format("{0}|u|team{1}|{2}|{2}|{3}|02:00:00|03:00:00|COMPLETED|cpu=8,gres/gpu={1},node=1\n",
                          i, gpus, time(0), time(10));
      pods.push_back(fmt::format(
          R"({{"kind":"Pod","metadata":{{"name":"p{0}","uid":"{0}","namespace":"team{1}","creationTimestamp":"{2}Z"}},)"
          R"("spec":{{"containers":[{{"resources":{{"requests":{{"cpu":"8","nvidia.com/gpu":"{1}"}}}}}}]}},"status":{{"phase":)"
          R"("Succeeded","startTime":"{3}Z","containerStatuses":[{{"state":{{"terminated":{{"finishedAt":"{4}Z"}}}}}}]}}}})",
          i, gpus, time(0), time(10), time(130)));
    }
    scratch.write("rows", rows);
    scratch.write("pods,jobs", R"({"apiVersion":"v1","items":[)" + join(pods, ",") + "]}");
    scratch.write(
        "nodes",
        R"({"apiVersion":"v1","items":[{"kind":"Node","metadata":{"name":"n"},"status":{"allocatable":)"
        R"({"cpu":"32","pods":"9","nvidia.com/gpu":"8"},"conditions":[{"type":"Ready","status":"True"}]}}]})");
    scratch.write("sacct", "#!/bin/sh\ncat rows\n");
    scratch.write("kubectl", "#!/bin/sh\ncat \"$4\"\n");
    scratch.write("tutorial.sh", script);
    succeed("sh tutorial.sh");
  }

  void expect_a_decision() {
    const nlohmann::json policies = nlohmann::json::parse(file("out/policies/results.json"));
    EXPECT_EQ(policies.at("baseline").get<std::string>(), "as-ran");
    EXPECT_EQ(policies.at("runs").at(0).at("mean_wait").get<double>(), 600);
    EXPECT_THAT(file("out/what-if/report.html"),
                AllOf(HasSubstr("learned on cloud"), HasSubstr("team4 under")));
    const std::string best = nlohmann::json::parse(file("out/plan/plan.json")).at("policy");
    succeed(
        "fedsched replay --workload history.csv --federation out/plan/federation.yaml --out again --policy " +
        best);
    const nlohmann::json again = nlohmann::json::parse(file("again/summary.json"));
    EXPECT_LE(again.at("p90_wait").get<double>(), 3600);
    EXPECT_EQ(again.at("jobs").get<int>(), 60);
  }
};

TEST_F(Tutorial, GoesFromSacctToADecisionWhosePagesDrawTheirCharts) {
  follow({"kubectl"});
  expect_a_decision();
  for (const char* page : {"plan", "what-if"}) {
    const Outcome shown =
        run(browser_command("file://" + scratch.path(std::string("out/") + page + "/report.html")));
    EXPECT_THAT(shown.out, HasSubstr("Save as SVG: "));
    EXPECT_THAT(shown.err, Not(HasSubstr("Uncaught")));
  }
}

TEST_F(Tutorial, GoesFromKubectlToADecision) {
  follow({"sacct", "cat > now.yaml"});
  expect_a_decision();
}

TEST_F(Program, APlanNeverReplacesAFederationOfTheUsersAndWritesNoneIfItFails) {
  scratch.write("w.csv", "job,duration,cpu\na,1h,1\nb,1h,1\n");
  scratch.write("federation.yaml", "clusters: [{name: c, nodes: [{cpu: 1}]}]");
  EXPECT_EQ(run("fedsched plan --workload w.csv --target p90_wait=0 --out .").status, 2);
  const std::string plan = "fedsched plan --workload w.csv --federation federation.yaml --out o --target ";
  succeed(plan + "p90_wait=0");
  EXPECT_THAT(file("o/federation.yaml"), HasSubstr("count: 2"));
  EXPECT_EQ(run(plan + "makespan=1m").status, 1);
  EXPECT_THAT(scratch.list("o"), ElementsAre("plan.json", "report.html"));
}

TEST_F(LiveFederation, AHistoryKeepsTheFailedAndCancelledJobsThatRan) {
  up();
  submit("--name good -- true");
  submit("--name bad -- sh -c 'sleep 0.2; exit 3'");
  const std::string stopped = submit("--name stopped --cpu 4 --instances 3" + held_command("stopped"));
  await_line("stopped.pid");
  ask("cancel " + stopped);
  client("wait");
  succeed("fedsched replay --workload s --policy as-ran --out o");
  const std::vector<std::string> rows = split(file("o/schedule.csv"), "\n");
  EXPECT_THAT(rows, testing::UnorderedElementsAre(HasSubstr("job,"), HasSubstr("good-1,"),
                                                  HasSubstr("bad-2,"), HasSubstr("stopped-3,")));
}

}  // namespace
}  // namespace fedsched
