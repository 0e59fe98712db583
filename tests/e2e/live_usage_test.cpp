// These tests use `usage`, `prune`, `reload --federation` and `cluster remove` on a running federation.
#include <nlohmann/json.hpp>

#include "tests/e2e/live_federation.hpp"
#include "traces/text/csv.hpp"

namespace fedsched {
namespace {

class LiveUsageCommands : public LiveFederation {
 protected:
  nlohmann::json answer(const std::string& command) {
    return nlohmann::json::parse(ask(command + " --json"));
  }
};

TEST_F(LiveUsageCommands, UsageComesByEachKeyInEachFormAndOutlastsPruning) {
  up("--executor emulated", "clusters: [{name: east, nodes: [{cpu: 4, gpu: 2, price: 3600}]}]");
  scratch.write("j.yaml", "tasks: [{duration: 0.36, cpu: 2, gpu: 1}]");
  submit("j.yaml --queue a --user ada");
  submit("j.yaml --queue a --user '=bo, jr'");
  submit("j.yaml --queue b --user ada");
  ask("wait");
  const nlohmann::json by_queue = answer("usage");
  EXPECT_EQ(by_queue["usage"][0]["queue"], "a");
  EXPECT_NEAR(by_queue["usage"][0]["core_hours"], 2 * 2 * 0.36 / 3600, 1e-9);
  EXPECT_NEAR(by_queue["usage"][1]["gpu_hours"], 0.36 / 3600, 1e-9);
  EXPECT_NEAR(by_queue["total"]["cost"], 3 * 0.36 / 2, 1e-6);
  EXPECT_EQ(answer("usage --by cluster --from 2020-01-01 --until 2200-01-01")["usage"][0]["jobs"], 3);
  EXPECT_THAT(answer("usage --until 2020-01-01T00:30+02:00").dump(),
              AllOf(HasSubstr("\"usage\":[]"), HasSubstr("2019-12-31T23:00:00Z")));
  EXPECT_THAT(
      ask("usage --by user --csv"),
      AllOf(testing::StartsWith(
                "user,core_hours,gpu_hours,cost,jobs,mean_wait,max_wait,lost_core_hours,lost_gpu_hours\n"),
            HasSubstr(spreadsheet_cell("=bo, jr") + ",0.000"), HasSubstr("\nada,")));
  EXPECT_THAT(ask("usage"), testing::ContainsRegex("total +0.0006 +0.0003 +0.54 +3 "));
  for (const char* const wrong : {"usage --by team", "usage --from 1/2/2027", "usage --csv --json", "prune",
                                  "usage --from 2027-02-01 --until 2027-01-01", "prune --before soon"})
    EXPECT_EQ(client(wrong).status, 2) << wrong;

  EXPECT_EQ(answer("prune --older-than 1d")["count"], 0);
  EXPECT_EQ(answer("prune --before 2200-01-01")["count"], 3);
  down(SIGTERM);
  up("--executor emulated", file("f.yaml"));
  EXPECT_EQ(answer("usage"), by_queue);
  EXPECT_THAT(file("s/logs/global.log"), Not(HasSubstr("jobs_forgotten")));
  EXPECT_EQ(client("status 1").status, 2);
  EXPECT_EQ(submit("j.yaml"), "4");
}

TEST_F(LiveUsageCommands, AFailedTryIsChargedAndIsLostWork) {
  up();
  ask("wait " + submit("--retries 1 -- sh -c 'sleep 0.1; [ $FEDSCHED_TRY = 2 ]'"));
  const nlohmann::json total = answer("usage")["total"];
  EXPECT_GE(total["lost_core_hours"], 0.1 / 3600);
  EXPECT_GE(total["core_hours"].get<double>() - total["lost_core_hours"].get<double>(), 0.1 / 3600);
  EXPECT_EQ(total["jobs"], 1);
}

TEST_F(LiveUsageCommands, ReloadAppliesAGoodFileAndNothingOfABadOne) {
  up("", kTwoClusters + std::string("queues: [{name: q, quota: {cpu: 1}}]"));
  const std::string first = submit("--queue q" + held_command("first"));
  await_line("first.pid");
  const std::string second = submit("--queue q -- true");
  scratch.write("bad.yaml", "queues:\n  - {name: q, quota: {cpu: 2}}\n  - {name: r, weight: heavy}\n");
  EXPECT_THAT(client("reload --federation bad.yaml").err, HasSubstr("bad.yaml:3"));
  EXPECT_EQ(answer("status")["queues"][0]["quota"]["cpu"], 1);
  scratch.write(
      "good.yaml",
      "queues: [{name: q, quota: {cpu: 2}, weight: 3}]\nclusters: [{name: east, nodes: [{cpu: 9}]}]");
  EXPECT_THAT(ask("reload --federation good.yaml"),
              HasSubstr("q: weight 3, quota cpu 2 (was: quota cpu 1)\n"));
  ask("wait " + second);
  kill_hard("s/global.pid");
  EXPECT_EQ(answer("status")["queues"][0]["weight"], 3);
  EXPECT_EQ(field(first, "state") + field(first, "starts"), "running1");
}

TEST_F(LiveUsageCommands, ARemovedClusterIsNoCapacityAnyMore) {
  up();
  const std::string past = submit("--allowed-clusters west -- true");
  const std::string split = submit(
      "--split --instances 2 --cpu 4 -- sh -c 'echo $FEDSCHED_CLUSTER; echo >$FEDSCHED_CLUSTER; until [ "
      "-e east -a -e west ]; do sleep 0.02; done'");
  ask("wait");
  down(SIGTERM);
  up("", "clusters: [{name: east, nodes: [{cpu: 4, memory: 1Gi, gpu: 2}]}]");
  const std::string stranded = submit("--allowed-clusters west -- true");
  EXPECT_THAT(client("cluster remove wets").err, HasSubstr("did you mean 'west'"));
  const nlohmann::json removal = answer("cluster remove west");
  EXPECT_EQ(removal["clusters"].size(), 1);
  EXPECT_EQ(removal["failed_jobs"].dump(), "[" + stranded + "]");
  EXPECT_EQ(client("submit --allowed-clusters west -- true").status, 2);
  EXPECT_THAT(client("logs " + past).err, HasSubstr("has been removed"));
  EXPECT_EQ(ask("logs --raw " + split), "east\n");
  EXPECT_EQ(answer("usage --by cluster")["usage"][1]["cluster"], "west");
  ask("wait " + submit("-- true"));
}

}  // namespace
}  // namespace fedsched
