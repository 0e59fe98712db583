// Real agents that die, go silent or run out of disk.
#include <csignal>

#include "common/base/random.hpp"
#include "local/executors/process/proc.hpp"
#include "tests/e2e/live_federation.hpp"

namespace fedsched {
namespace {

using LiveFailures = LiveFederation;

TEST_F(LiveFailures, EachOf200CommandsRunsExactlyOnceWhileAgentsAreKilledAgainAndAgain) {
  up();
  scratch.write("submit.sh", R"sh(for n in $(seq 200); do
  fedsched submit --state s -- sh -c "echo $n >>ran; sleep 0.$((n % 4))5; exit $((n % 50 == 0))" >>ids || exit 1
done)sh");
  Launched& submitter = launch("sh submit.sh");
  Random random(1);
  const std::array agents = {"s/global.pid", "s/local-east.pid", "s/local-west.pid"};
  const auto started = [&] { return split(read_small(scratch.path("ran")), "\n").size(); };
  for (std::size_t kills = 0; kills < 36; ++kills) {
    ASSERT_TRUE(eventually([&] { return started() >= 5 * kills; }));
    kill_hard(agents.at(random.below(agents.size())));
  }
  ASSERT_EQ(submitter.wait().status, 0);
  const Outcome outcome = client("wait " + join(split(file("ids"), "\n"), " "));
  EXPECT_THAT(outcome.err, HasSubstr("4 jobs did not succeed"));
  EXPECT_THAT(outcome.out,
              testing::ContainsRegex("job 150 'sh' failed in ....: task 'sh' exited with status 1"));
  const std::vector<std::string> ran = split(file("ran"), "\n");
  EXPECT_EQ(ran.size(), 200);
  EXPECT_EQ(std::set(ran.begin(), ran.end()).size(), 200);
  EXPECT_EQ(client("status 201").status, 2) << "no repeated submission has made a job";
}

TEST_F(LiveFailures, CommandsOutliveEveryAgentAndTheirExitStatusIsLearnt) {
  up();
  submit(held_command("ends", "echo alone; exit 7"));
  submit(held_command("runs"));
  const pid_t ends = await_pid("ends.pid");
  await_pid("runs.pid");
  const std::vector<pid_t> agents = federation->children();
  down(SIGKILL);
  ASSERT_TRUE(eventually([&] { return std::ranges::none_of(agents, is_running); }));
  scratch.write("ends.go", "");
  ASSERT_TRUE(eventually([&] { return !is_running(ends); }));
  up();
  EXPECT_THAT(client("wait 1").out, HasSubstr("exited with status 7"));
  EXPECT_EQ(ask("logs 1"), "alone\n");
  scratch.write("runs.go", "");
  ask("wait 2");
  EXPECT_EQ(split(file("runs.pid") + file("ends.pid"), "\n").size(), 2);
}

TEST_F(LiveFailures, WithItsAgentDeadARequeuedJobIsStoppedBeforeItRunsElsewhereAndTheOtherWaits) {
  scratch.write("f.yaml", kTwoClusters);
  launch("fedsched global --state s --lease 3");
  launch("fedsched local --state s --federation f.yaml --cluster east");
  ASSERT_EQ(await_line("s/connected"), "east");
  // Whoever holds the lock runs, so the second start fails if the first is still there.
  submit(
      "--on-lost requeue -- flock -n lock sh -c 'echo $$ >$FEDSCHED_CLUSTER.pid; [ $FEDSCHED_CLUSTER = west "
      "] || sleep 600'");
  submit(held_command("waits"));
  const pid_t first = await_pid("east.pid");
  const pid_t waits = await_pid("waits.pid");
  kill_hard("s/local-east.pid");
  launch("fedsched local --state s --federation f.yaml --cluster west");
  EXPECT_THAT(ask("wait 1"), HasSubstr("succeeded in west"));
  EXPECT_FALSE(is_running(first));
  EXPECT_TRUE(is_running(waits));
  EXPECT_THAT(ask("explain 2"), HasSubstr("has been silent"));
  EXPECT_THAT(client("logs 2").err, HasSubstr("cluster 'east' is silent"));

  ask("cluster evict east");
  ASSERT_TRUE(eventually([&] { return field("2", "cluster") == "west"; }));
  launch("fedsched local --state s --federation f.yaml --cluster east");
  EXPECT_TRUE(eventually([&] { return !is_running(waits); }))
      << "the old attempt is stopped once its cluster is back";
  scratch.write("waits.go", "");
  EXPECT_THAT(ask("wait 2"), HasSubstr("succeeded in west"));
}

TEST_F(LiveFailures, ACommandWhoseSupervisorIsKilledFailsAndLeavesNothing) {
  up();
  submit("-- sh -c 'sleep 600 & echo $! >child.pid; echo $PPID >supervisor.pid; wait'");
  const pid_t child = await_pid("child.pid");
  kill_hard("supervisor.pid");
  EXPECT_THAT(client("wait 1").out, HasSubstr("was lost with its supervisor"));
  EXPECT_FALSE(is_running(child));
}

// A limit on the size of its files stands in for a full disk.
TEST_F(LiveFailures, AFullDiskRefusesSubmissionsAndDamagesNothing) {
  up();
  submit(held_command("a"));
  await_pid("a.pid");
  const std::string limit = "prlimit --pid " + await_line("s/global.pid") + " --fsize=";
  succeed(limit + std::to_string(std::filesystem::file_size(scratch.path("s/global.db-wal")) + 5000) + ":");
  const Outcome refused = client("submit -- touch refused");
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("free some space"));
  scratch.write("a.go", "");
  EXPECT_EQ(field("1", "name"), "sh");
  EXPECT_THAT(succeed("curl -s " + url() + "/healthz"), HasSubstr("cannot be written"));
  succeed(limit + "unlimited:");
  EXPECT_EQ(submit("-- true"), "2");
  ask("wait 1 2");
  EXPECT_EQ(split(file("a.pid"), "\n").size(), 1);
  EXPECT_THAT(scratch.list(), Not(testing::Contains("refused")));
}

TEST_F(LiveFailures, AJobWaitsForAClusterThatCannotWriteItsFiles) {
  up();
  const std::string obstacle = scratch.write("s/clusters/east/runs", "");
  submit("--allowed-clusters east -- true");
  ASSERT_TRUE(
      eventually([&] { return federation->err_so_far().find("exited with status 1") != std::string::npos; }));
  std::filesystem::remove(obstacle);
  ask("wait 1");
}

TEST_F(LiveFailures, ASecondAgentOnTheSameStateIsRefused) {
  up();
  const std::string global = await_line("s/global.pid");
  for (const char* command :
       {"up --state s", "global --state s", "local --state s --federation f.yaml --cluster east"}) {
    const Outcome outcome = run("fedsched " + std::string(command));
    EXPECT_EQ(outcome.status, 2) << command;
    EXPECT_THAT(outcome.err, HasSubstr("already runs on this state folder"));
  }
  EXPECT_EQ(await_line("s/global.pid"), global);
  ask("wait " + submit("-- true"));
}

}  // namespace
}  // namespace fedsched
