// These tests join the release's agents and client to today's, so that every type of message crosses between
// them.
#include <nlohmann/json.hpp>

#include <csignal>
#include <thread>

#include "global/controllers/q_learning.hpp"
#include "local/executors/process/proc.hpp"
#include "tests/e2e/live_federation.hpp"
#include "tests/release/fixtures.hpp"
#include "tests/release/released_program.hpp"

namespace fedsched {
namespace {

constexpr const char* kFederationWithQueues = R"(
queues: [{name: team, weight: 2}, {name: guests, quota: {cpu: 1}}]
clusters:
  - {name: east, nodes: [{cpu: 2, memory: 1Gi}]}
  - {name: west, nodes: [{count: 2, cpu: 1, memory: 1Gi, gpu: 1, labels: {zone: b}}]}
)";

/// The parameter says whether the global agent is the release's. The local agents and the client are then
/// today's, and else the release's.
class MixedAgents : public LiveFederation, public testing::WithParamInterface<bool> {
 protected:
  void start(const std::string& global_flags = "", const std::string& local_flags = "") {
    scratch.write("f.yaml", kFederationWithQueues);
    program = GetParam() ? kTodaysProgram : released_program();
    start_global(global_flags);
    for (const char* name : {"east", "west"})
      launch(join({program, "local --state s --federation f.yaml", local_flags, "--cluster", name}, " "));
    ASSERT_TRUE(eventually([&] { return split(read_small(scratch.path("s/connected")), "\n").size() == 2; }));
  }

  void start_global(const std::string& flags) {
    std::filesystem::remove(scratch.path("s/server"));
    launch((GetParam() ? released_program() : kTodaysProgram) + " global --state s --federation f.yaml " +
           flags);
    await_line("s/server");
  }

  void TearDown() override {
    for (const char* agent : {"global", "local-east", "local-west"})
      EXPECT_THAT(read_small(scratch.path("s/logs/" + std::string(agent) + ".log")),
                  Not(HasSubstr("bad_message")));
    LiveFederation::TearDown();
  }

  nlohmann::json explanation(const std::string& id) {
    return nlohmann::json::parse(ask("explain --json " + id));
  }

  bool comes_to_wait_for(const std::string& id, const std::string& rule) {
    return eventually([&] { return explanation(id)["reason"]["rule"] == rule; });
  }

  /// The flags for a controller that does this whenever it may. It first acts after 30 seconds.
  std::string controller_that_does(Control control) {
    Layer table{control_state_count(), kControlNames.size(), {}, std::vector<float>(kControlNames.size())};
    for (std::size_t entry = 0; entry < control_state_count() * kControlNames.size(); ++entry)
      table.weights.push_back(entry % kControlNames.size() == static_cast<std::size_t>(control) ? 1.0F
                                                                                                : 0.0F);
    scratch.write("table", encode_model({kQLearning, {{kQTable, {{table}}}}, {}, ""}));
    return "--policy least-load --controller q-learning --model q-learning=table";
  }
};
INSTANTIATE_TEST_SUITE_P(Released, MixedAgents, testing::Bool(),
                         [](const auto& side) { return side.param ? "global" : "local_and_client"; });

TEST_P(MixedAgents, RunFailCancelAndExplainJobs) {
  start();
  scratch.write("j.yaml", R"(
name: etl
queue: team
tasks:
  - {name: a, command: echo $FEDSCHED_GPUS, instances: 2, gang: true, gpu: 1, node_labels: zone=b, estimate: 5}
  - {name: b, command: echo $WHAT, env: {WHAT: rows}, after: [a], retries: 1, time_limit: 1h}
)");
  EXPECT_EQ(submit("j.yaml --key nightly"), "1");
  EXPECT_EQ(submit("j.yaml --key nightly"), "1");
  EXPECT_THAT(ask("wait 1"), HasSubstr("succeeded in west"));
  EXPECT_EQ(ask("logs --raw 1"), "0\n1\nrows\n");
  EXPECT_THAT(ask("explain 1"), AllOf(HasSubstr("node-0"), HasSubstr("node-1")));

  const Outcome failed = client("wait " + submit("-- sh -c 'exit 3'"));
  EXPECT_EQ(failed.status, 1);
  EXPECT_EQ(field("2", "exit_code"), "3");

  submit(held_command("a"));
  const pid_t process = await_pid("a.pid");
  EXPECT_TRUE(eventually([&] { return explanation("3").at("runs").size() == 1; }));
  ask("cancel 3");
  EXPECT_THAT(client("wait 3").out, HasSubstr("cancelled"));
  EXPECT_FALSE(is_running(process));

  EXPECT_THAT(client("submit --cpu 99 -- true").err, HasSubstr("can never run"));
  EXPECT_THAT(ask("status"), AllOf(HasSubstr("etl"), HasSubstr("guests"), HasSubstr("Policy: learned")));
  EXPECT_EQ(nlohmann::json::parse(ask("status --json")).at("fell_back"), false);
}

TEST_P(MixedAgents, KeepQuotasAndPriorities) {
  start();
  submit("--queue guests --instances 2 --allowed-clusters east" + held_command("guest"));
  await_pid("guest.pid");
  EXPECT_TRUE(comes_to_wait_for("1", "quota"));
  EXPECT_EQ(split(file("guest.pid"), "\n").size(), 1);
  scratch.write("guest.go", "");
  ask("wait 1");

  const std::string whole = "--cpu 2 --allowed-clusters east ";
  submit(whole + held_command("first"));
  await_pid("first.pid");
  submit(whole + "-- sh -c 'echo low >>order'");
  const std::string high = submit(whole + "--priority 5 -- sh -c 'echo high >>order'");
  EXPECT_TRUE(comes_to_wait_for(high, "resources"));
  scratch.write("first.go", "");
  ask("wait 2 3 4");
  EXPECT_EQ(file("order"), "high\nlow\n");
}

TEST_P(MixedAgents, MoveJobsOutOfADrainedAndAnEvictedCluster) {
  start("--policy least-load");
  ask("cluster drain west");
  submit("--instances 2" + held_command("a"));
  await_pid("a.pid");
  submit("-- true");
  ASSERT_TRUE(comes_to_wait_for("2", "resources"));
  EXPECT_EQ(field("2", "cluster"), "east");
  ask("cluster resume west");
  ask("cluster drain east");
  EXPECT_THAT(ask("wait 2"), HasSubstr("succeeded in west"));

  ask("cluster evict east");
  ASSERT_TRUE(eventually([&] { return field("1", "cluster") == "west"; }));
  scratch.write("a.go", "");
  EXPECT_THAT(ask("wait 1"), HasSubstr("succeeded in west"));
}

TEST_P(MixedAgents, ReloadAModelAndRejoinAfterTheGlobalAgentDies) {
  start();
  submit("--allowed-clusters east" + held_command("a"));
  await_pid("a.pid");
  unpack_fixture(scratch, kReleases.back(), "learned");
  ask("reload --model learned=learned");
  EXPECT_TRUE(eventually([&] {
    return testing::Value(file("s/logs/local-east.log"), testing::ContainsRegex("policy_set.*policy_set"));
  }));
  kill_hard("s/global.pid");
  start_global("");
  scratch.write("a.go", "");
  ask("wait 1 " + submit("-- true"));
  EXPECT_EQ(split(file("a.pid"), "\n").size(), 1);
}

TEST_P(MixedAgents, MigrateAJobForAController) {
  start(controller_that_does(Control::kMigrate));
  ask("cluster drain west");
  submit("--on-lost requeue --instances 2" + held_command("a"));
  await_pid("a.pid");
  ask("cluster resume west");
  EXPECT_THAT(ask("wait " + submit("--allowed-clusters east -- true")), HasSubstr("succeeded in east"));
  scratch.write("a.go", "");
  EXPECT_THAT(ask("wait 1"), HasSubstr("succeeded in west"));
}

TEST_P(MixedAgents, ParkANodeForAController) {
  start(controller_that_does(Control::kScaleDown), "--executor emulated");
  const auto two_instances_share_a_node = [&] {
    std::this_thread::sleep_for(std::chrono::seconds(1));  // only an idle node is parked
    const std::string id = submit("--allowed-clusters west --instances 2 --estimate 0.001 -- true");
    ask("wait " + id);
    const nlohmann::json runs = explanation(id).at("runs");
    return runs.at(0).at("node") == runs.at(1).at("node");
  };
  ASSERT_FALSE(two_instances_share_a_node());
  constexpr int kMostTries = 120;
  int tries = 0;
  while (tries < kMostTries && !two_instances_share_a_node()) ++tries;
  EXPECT_LT(tries, kMostTries);
}

using UpgradeInPlace = LiveFederation;

TEST_F(UpgradeInPlace, RunsEachJobExactlyOnce) {
  program = released_program();
  up("", kFederationWithQueues);
  const std::string note = "echo $FEDSCHED_JOB >>ran; echo job $FEDSCHED_JOB";
  ask("wait " + submit("-- sh -c " + shell_word(note)));
  submit("--cpu 2" + held_command("ends", note + "; exit 7"));
  submit(held_command("runs", note));
  submit(held_command("cancelled", note));
  const pid_t ends = await_pid("ends.pid");
  const pid_t cancelled = await_pid("cancelled.pid");
  await_pid("runs.pid");
  for (const char* flags : {"", "--priority 5", "--queue guests", "--queue team --cpu 2"})
    submit(flags + (" -- sh -c " + shell_word(note)));

  const std::vector<pid_t> agents = federation->children();
  ::kill(federation->id(), SIGSTOP);  // or it would restart them
  for (const pid_t agent : agents) ::kill(agent, SIGKILL);
  down(SIGKILL);
  ASSERT_TRUE(eventually([&] { return std::ranges::none_of(agents, is_running); }));
  scratch.write("ends.go", "");
  ASSERT_TRUE(eventually([&] { return !is_running(ends); }));

  program = kTodaysProgram;
  up("", kFederationWithQueues);
  EXPECT_THAT(client("wait 2").out, HasSubstr("exited with status 7"));
  ask("cancel 4");
  EXPECT_TRUE(eventually([&] { return !is_running(cancelled); }));
  scratch.write("runs.go", "");
  ask("wait 1 3 5 6 7 8");
  EXPECT_THAT(split(file("ran"), "\n"), testing::UnorderedElementsAre("1", "2", "3", "5", "6", "7", "8"));
  EXPECT_EQ(split(file("ends.pid") + file("runs.pid") + file("cancelled.pid"), "\n").size(), 3);
  for (const std::string id : {"1", "2", "3", "8"}) EXPECT_EQ(ask("logs " + id), "job " + id + "\n");
}

}  // namespace
}  // namespace fedsched
