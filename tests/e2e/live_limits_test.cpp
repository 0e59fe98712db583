// A live federation at its limits: many jobs cancelled at once, few open files, and stores that are restored
// or damaged.
#include <csignal>

#include "tests/e2e/live_federation.hpp"

namespace fedsched {
namespace {

class LiveLimits : public LiveFederation {
 protected:
  void up_with_one_cluster() {
    scratch.write("one.yaml", "clusters: [{name: a, nodes: [{cpu: 2, memory: 1Gi}]}]\n");
    federation = std::make_unique<Launched>(scratch, prefix + "fedsched up --state s --federation one.yaml");
    await_line("s/ready");
  }

  std::string prefix;
};

TEST_F(LiveLimits, ACancelOfManyStartsNoneOfThemAndLeavesTheRest) {
  up_with_one_cluster();
  submit("--queue q" + held_command("a"));
  submit("--queue q" + held_command("b"));
  await_pid("a.pid");
  await_pid("b.pid");
  for (int i = 0; i < 6; ++i) submit("--queue q --name late -- touch started");
  const std::string other = submit("--name late -- true");
  EXPECT_THAT(client("cancel 3 4 99").err, HasSubstr("there is no job 99"));
  EXPECT_EQ(client("cancel 3 --queue q").status, 2);
  EXPECT_EQ(client("cancel --name late --queue ''").status, 2);
  EXPECT_EQ(field("3", "state"), "queued");
  EXPECT_EQ(split(ask("cancel --queue q"), "\n").size(), 8);
  ask("wait " + other);
  client("wait");
  EXPECT_FALSE(std::filesystem::exists(scratch.path("started")));
  EXPECT_EQ(field("1", "state"), "cancelled");
}

TEST_F(LiveLimits, ACancelReachesDetachedProcessesButNotTheCleanUpThatItStarts) {
  up_with_one_cluster();
  scratch.write("job.sh",
                "setsid sh -c \"trap 'echo >told; exit' TERM; sleep 0.1; echo >ready; sleep 99 & wait\" &\n"
                "trap 'timeout 4 sh -c \"sleep 1; echo >saved\"; wait; exit' TERM\n"
                "echo >begun; while :; do sleep 0.1; done\n");
  const std::string id = submit("-- sh job.sh");
  const auto exists = [&](const char* name) { return std::filesystem::exists(scratch.path(name)); };
  ASSERT_TRUE(eventually([&] { return exists("ready") && exists("begun"); }));
  ask("cancel " + id);
  client("wait " + id);
  EXPECT_TRUE(exists("told"));
  EXPECT_TRUE(exists("saved"));
}

TEST_F(LiveLimits, MoreInstancesRunThanTheAgentMayOpenFiles) {
  prefix = "prlimit --nofile=64 ";
  up_with_one_cluster();
  ask("wait " + submit("--gang --instances 70 --cpu 10m -- sleep 1"));
  EXPECT_THAT(file("s/logs/local-a.log"), Not(HasSubstr("open files")));
  EXPECT_EQ(field("1", "state"), "succeeded");
}

TEST_F(LiveLimits, AForgottenJobsIdIsNotUsedAgainAndAnEmptyStoreIsRefused) {
  up_with_one_cluster();
  ask("wait " + submit("-- true"));
  ask("backup --out copy.db");
  ask("wait " + submit("-- true"));
  down(SIGTERM);
  scratch.write("s/global.db", "");
  EXPECT_THAT(client("global").err, HasSubstr("(the file is empty); restore it from a backup"));
  std::filesystem::rename(scratch.path("copy.db"), scratch.path("s/global.db"));
  up_with_one_cluster();
  EXPECT_EQ(submit("-- true"), "3");
  EXPECT_THAT(client("wait 2").err, HasSubstr("there is no job 2"));
  EXPECT_THAT(file("s/logs/global.log"), HasSubstr("jobs_forgotten"));
}

TEST_F(LiveLimits, WaitGivesUpOnAFrozenAgent) {
  up_with_one_cluster();
  const std::string id = submit("-- true");
  const pid_t agent = await_pid("s/global.pid");
  ::kill(agent, SIGSTOP);
  const Outcome outcome = client("wait --timeout 1s " + id);
  ::kill(agent, SIGCONT);
  EXPECT_THAT(outcome.err, HasSubstr("the time is up"));
}

}  // namespace
}  // namespace fedsched
