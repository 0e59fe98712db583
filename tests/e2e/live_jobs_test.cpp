// Real commands through `fedsched up`.
#include <nlohmann/json.hpp>

#include "tests/e2e/live_federation.hpp"

namespace fedsched {
namespace {

using LiveJobs = LiveFederation;

TEST_F(LiveJobs, AJobFileRunsItsTasksInOrderWithTheirNumbersAndDevices) {
  up();
  scratch.write("job.yaml", R"(name: nightly
allowed_clusters: west
tasks:
  - {name: make, command: 'echo $FEDSCHED_INSTANCE/$FEDSCHED_INSTANCES gpu $CUDA_VISIBLE_DEVICES $WORD | tee part$FEDSCHED_INSTANCE',
     instances: 2, gang: true, gpu: 1, env: {WORD: here}}
  - {name: join, command: [cat, part0, part1], after: [make]}
)");
  const std::string id = submit("job.yaml");
  EXPECT_EQ(ask("wait " + id), "job 1 'nightly' succeeded in west\n");
  EXPECT_EQ(ask("logs --raw --task join " + id), "0/2 gpu 2 here\n1/2 gpu 3 here\n")
      << "east has the machine's first two GPUs";
  EXPECT_THAT(ask("logs " + id), HasSubstr("==> task make, instance 1, try 1 <==\n1/2"));
  EXPECT_THAT(ask("explain " + id), AllOf(HasSubstr("Cluster: west ("),
                                          HasSubstr("Task 'join', instance 0, try 1 exited with status 0")));
}

TEST_F(LiveJobs, ACommandGetsItsWordsAsTheyAreAndItsOwnProcessGroup) {
  up();
  ask("wait " + submit("-- printf '[%s]' '' --cpu -- 'a b'"));
  EXPECT_EQ(ask("logs 1"), "[][--cpu][--][a b]");
  ask("wait " +
      submit("-- sh -c 'read -r pid _ _ _ group _ </proc/$$/stat; [ $pid = $group ] && ls /proc/$$/fd'"));
  EXPECT_EQ(ask("logs 2"), "0\n1\n2\n") << "it inherits no descriptor";
}

TEST_F(LiveJobs, AFailureSaysWhyAndRetriesAreCounted) {
  up();
  const std::vector<std::pair<std::string, const char*>> rows = {
      {"--retries 2 -- sh -c 'echo $FEDSCHED_TRY >>tries; exit 3'", "exited with status 3 on try 3"},
      {"-- no-such-program", "could not start: 'no-such-program': No such file"},
      {"--directory /no/such -- true", "could not start: the folder '/no/such'"},
      {"--time-limit 0.2 -- sleep 600", "exceeded its time limit of 0.2 s"},
      {"-- sh -c 'kill -SEGV $$'", "was killed by signal 11"},
      {"--instances 2 --gang -- sh -c '[ $FEDSCHED_INSTANCE = 0 ] && sleep 600'",
       "instance 1 of task 'sh' exited with status 1"}};
  for (const auto& [arguments, why] : rows) {
    const Outcome outcome = client("wait " + submit(arguments));
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.out, AllOf(HasSubstr(" failed in "), HasSubstr(why)));
  }
  EXPECT_EQ(file("tries"), "1\n2\n3\n");
  EXPECT_EQ(field("1", "exit_code"), "3");
  ask("wait " + submit("--retries 5 -- sh -c '[ $FEDSCHED_TRY = 2 ]'"));
}

TEST_F(LiveJobs, CancellingEndsTheWholeTreeAndSoDoesACommandsOwnEnd) {
  up();
  scratch.write("tree.sh",
                "(setsid sh -c \"trap '' TERM; echo \\$\\$ >$1.pid; while :; do sleep 1; done\" &)\nuntil [ "
                "-s $1.pid ]; do sleep 0.02; done\nsleep $2\n");
  const std::string id = submit("-- sh tree.sh cancelled 600");
  const pid_t detached = await_pid("cancelled.pid");
  ask("cancel " + id);
  EXPECT_THAT(client("wait " + id).out, HasSubstr("was cancelled"));
  EXPECT_FALSE(is_running(detached));
  ask("wait " + submit("-- sh tree.sh ended 0"));
  EXPECT_FALSE(is_running(await_pid("ended.pid")));
  EXPECT_THAT(ask("cancel 2"), HasSubstr("succeeded"));
}

TEST_F(LiveJobs, OutputIsBoundedAndKeepsItsStartAndItsEnd) {
  up("--log-limit 1Mi");
  ask("wait " + submit("-- sh -c 'echo first; yes | head -c 30000000; echo last >&2'"));
  const std::string log = ask("logs 1");
  EXPECT_LT(log.size(), 1'200'000);
  EXPECT_TRUE(log.starts_with("first\n") && log.ends_with("y\nlast\n"));
  EXPECT_NE(log.find("[fedsched: the log has reached its limit"), std::string::npos);
  EXPECT_NE(log.find("[fedsched: 28885899 bytes are left out here]"), std::string::npos);
}

TEST_F(LiveJobs, FollowingGoesOnThroughAnAgentsDeathUntilTheJobEnds) {
  up();
  submit("--allowed-clusters west" + held_command("a", "echo late"));
  await_pid("a.pid");
  Launched& follower = launch("fedsched logs --state s -f 1");
  kill_hard("s/local-west.pid");
  scratch.write("a.go", "");
  EXPECT_EQ(follower.wait().out, "late\n");
}

TEST_F(LiveJobs, AWaitingJobIsExplainedAndOneThatCanNeverRunIsRefused) {
  up();
  submit("--cpu 4 --allowed-clusters east" + held_command("a"));
  await_pid("a.pid");
  const std::string id = submit("--cpu 3 --allowed-clusters east -- true");
  EXPECT_TRUE(eventually(
      [&] { return ask("explain " + id).find("no node has more than cpu 0 free") != std::string::npos; }));
  EXPECT_EQ(client("wait --timeout 0.1 " + id).status, 1);
  for (const auto& [command, why] :
       std::map<std::string, const char*>{{"submit --cpu 5 -- true", "no node has more than cpu 4"},
                                          {"submit --memory 4 -- true", "--memory: "},
                                          {"submit", "give a job file"},
                                          {"wait 1 99", "there is no job 99"},
                                          {"cluster drain esat", "did you mean 'east'"}}) {
    const Outcome outcome = client(command);
    EXPECT_EQ(outcome.status, 2) << command;
    EXPECT_THAT(outcome.err, HasSubstr(why));
  }
}

TEST_F(LiveJobs, NamesAndOutputStayTextInATerminalAndReachNoPath) {
  up("", "clusters: [{name: ../up, nodes: [{cpu: 1}]}]");
  ask("wait " + submit(R"x(--name "$(printf '../../x\033[2J')" -- printf 'a\033]0;title\007b\r\n')x"));
  for (const char* command :
       {"status", "status --json", "explain 1", "logs 1", "wait 1", "cluster drain ../up"})
    EXPECT_THAT(ask(command), Not(HasSubstr("\x1b"))) << command;
  EXPECT_EQ(ask("logs 1"), "a\\x1b]0;title\\x07b\n");
  EXPECT_THAT(scratch.list(), ElementsAre("f.yaml", "s"));
  EXPECT_THAT(scratch.list("s/clusters"), ElementsAre("%2E.%2Fup"));
}

TEST_F(LiveJobs, TheMonitorShowsWhatIsReallyUsed) {
  up("", "clusters: [{name: a, nodes: [{cpu: 1, memory: 64Mi}]}]");
  submit("-- sh -c 'while :; do :; done'");
  EXPECT_TRUE(eventually([&] {
    const auto usage = nlohmann::json::parse(ask("cluster list --json"))["clusters"][0]["usage"];
    return usage["cpu"] > 0.02 && usage["memory"] > 0;
  }));
}

// A folder stands in for the kernel's, so this shows what is asked for and not that it is enforced.
TEST_F(LiveJobs, EachRunGetsAControlGroupWithItsLimits) {
  scratch.write("group/cgroup.controllers", "cpu io memory\n");
  up("--cgroup group");
  ask("wait " + submit("--cpu 1500m --memory 100Mi -- sh -c 'cd group/1.*; cat cpu.max; echo; cat "
                       "memory.max; echo; cat cgroup.procs'"));
  EXPECT_EQ(ask("logs 1"), "150000 100000\n104857600\n0");
  EXPECT_EQ(file("group/cgroup.subtree_control"), "+cpu +memory");
  EXPECT_THAT(
      client("wait " +
             submit("--memory 100Mi -- sh -c 'cd group/2.*; echo oom_kill 1 >memory.events; kill -9 $$'"))
          .out,
      HasSubstr("exceeded its memory of 100Mi"));
}

}  // namespace
}  // namespace fedsched
