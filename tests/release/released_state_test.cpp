// released_state/ is a state folder as its first release left it, without the keys. Never write it anew: for
// a new version of a store or of the run file, add another folder.
#include <nlohmann/json.hpp>

#include "tests/e2e/live_federation.hpp"

namespace fedsched {
namespace {

class ReleasedState : public LiveFederation {
 protected:
  void SetUp() override {
    std::filesystem::copy("tests/release/released_state", scratch.path("s"),
                          std::filesystem::copy_options::recursive);
    up("", file("s/federation.yaml"));
  }
};

TEST_F(ReleasedState, KeepsItsEndedJobsAndTheirKeys) {
  EXPECT_EQ(field("1", "state"), "succeeded");
  EXPECT_EQ(field("1", "queue"), "team");
  EXPECT_EQ(field("1", "priority"), "3");
  EXPECT_EQ(field("2", "exit_code"), "3");
  EXPECT_EQ(field("4", "state"), "cancelled");
  scratch.write("j.yaml", R"(
name: etl
queue: team
priority: 3
tasks:
  - {name: extract, command: echo extracted, cpu: 0.5, memory: 64Mi, instances: 2, estimate: 5, node_labels: zone=a}
  - {name: load, command: echo loaded $WHAT, env: {WHAT: rows}, after: [extract], retries: 1, time_limit: 1h}
)");
  EXPECT_EQ(submit("j.yaml --key nightly"), "1");
  EXPECT_EQ(submit("-- true"), "7");

  succeed("fedsched trace convert s --out past.csv");
  EXPECT_THAT(file("past.csv"), HasSubstr("etl-1,extract,0,0.011125,5,2,0.5,64Mi,0,,false,zone=a,3,team"));
}

TEST_F(ReleasedState, HasTheUsageOfItsJobsOnceHoweverOftenItIsOpened) {
  for (int start = 0; start < 2; ++start) {
    const nlohmann::json team =
        nlohmann::json::parse(ask("usage --json --until 2026-12-26")).at("usage").back();
    EXPECT_EQ(team.at("queue"), "team");
    EXPECT_EQ(team.at("jobs"), 1);
    EXPECT_THAT(team.at("core_hours").get<double>() * 3600,
                AllOf(testing::Gt(2 * 0.5 * 0.011125), testing::Lt(0.1)));
    kill_hard("s/global.pid");
  }
}

// Job 3 ended while no agent ran, job 5 was waiting in the cluster, and job 6 with the global agent.
TEST_F(ReleasedState, FinishesItsOtherJobsAndRunsNoneTwice) {
  ask("wait 3 5 6");
  EXPECT_EQ(ask("logs 3"), "once\n");
  EXPECT_EQ(field("3", "starts"), "1");
  EXPECT_EQ(ask("logs 5"), "delivered\n");
  EXPECT_EQ(ask("logs 6"), "held\n");
}

}  // namespace
}  // namespace fedsched
