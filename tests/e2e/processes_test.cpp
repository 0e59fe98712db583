// Replays over ZeroMQ, with real processes.
#include <csignal>

#include "common/parse/federation_file.hpp"
#include "tests/e2e/program.hpp"
#include "tests/support/random_case.hpp"
#include "tests/support/sharing_case.hpp"
#include "traces/formats/native.hpp"

namespace fedsched {
namespace {

TEST_F(Program, BothTransportsGiveTheSameScheduleByteForByte) {
  std::uint64_t seed = 0;
  for (const auto& route : route_registry()) {
    ++seed;
    Case input = random_case(seed, 40);
    even_out_nodes(input.federation);
    if (seed % 4 == 1) {
      for (TraceJob& entry : input.workload.jobs) entry.job.tasks[0].rates = {0, 3'000'000, 0, 0};
      input.federation.clusters[0].groups[0].rates = {0, 5'000'000, 0, 0};
    }
    write_native(input.workload, scratch.path("w.csv"));
    scratch.write("f.yaml", format_federation(input.federation));
    const std::string name = route.name + "/" + order_registry()[seed % order_registry().size()].name + "/" +
                             place_registry()[(seed + 5) % place_registry().size()].name +
                             (seed % 3 == 0 ? "+q-learning" : "");
    std::string command =
        "fedsched replay --workload w.csv --federation f.yaml --estimates noisy --seed 9 --policy " + name;
    for (const auto& [part, model] : policy_with_random_models(name, input.federation, seed).models) {
      command += " --model " + part + "=" + scratch.write(part, encode_model(*model));
    }
    if (seed % 2 == 1) command += " --message-delay 2s";
    succeed(command + " --out a");
    succeed(command + " --out b --transport zmq");
    EXPECT_GT(file("a/schedule.csv").size(), 500) << name;
    EXPECT_TRUE(file("a/schedule.csv") == file("b/schedule.csv")) << name;
  }
}

TEST_F(Program, BothTransportsAgreeUnderEveryRuleOnOutagesAndOnWhyJobsWait) {
  std::uint64_t seed = 0;
  for (const char* policy : {"learned", "easy", "least-load", "ray", "late/shortest/least-waste"}) {
    const Case input = ruled_case(++seed, 60);
    write_native(input.workload, scratch.path("w.csv"));
    scratch.write("f.yaml", format_federation(input.federation));
    const std::string command =
        "fedsched replay --workload w.csv --federation f.yaml --node-mtbf 300 --cluster-mtbf 900 "
        "--repair-time 20 --explain-at 25 --explain-at 1m --policy " +
        std::string(policy) + (seed % 2 == 1 ? " --message-delay 2s" : "");
    succeed(command + " --out a");
    succeed(command + " --out b --transport zmq");
    for (const std::string name : {"/schedule.csv", "/waiting.csv"}) {
      EXPECT_GT(file("a" + name).size(), 500) << policy << name;
      EXPECT_TRUE(file("a" + name) == file("b" + name)) << policy << name;
    }
  }
}

TEST_F(Program, BothTransportsAgreeOnPreemptionsAndSplitJobs) {
  std::uint64_t seed = 0;
  std::size_t preemptions = 0;
  for (const char* policy : {"learned", "easy", "least-load", "ray", "best-effort"}) {
    const Case input = sharing_case(++seed, 60);
    write_native(input.workload, scratch.path("w.csv"));
    scratch.write("f.yaml", format_federation(input.federation));
    const std::string command =
        "fedsched replay --workload w.csv --federation f.yaml --explain-at 40 --policy " +
        std::string(policy) + (seed % 2 == 1 ? " --message-delay 2s" : "");
    succeed(command + " --out a");
    succeed(command + " --out b --transport zmq");
    succeed("diff --exclude=report.html --exclude=summary.json a b");
    if (std::filesystem::exists(scratch.path("a/preemptions.csv")))
      preemptions += split(file("a/preemptions.csv"), "\n").size();
  }
  EXPECT_GT(preemptions, 20);
}

TEST_F(Program, ALowLimitOnOpenFilesMeansFewerReplaysAtATimeOrAClearError) {
  scratch.write("w.csv", "job,duration,cpu\na,1,1\n");
  const std::string compare =
      "prlimit --nofile=64 fedsched compare --workload w.csv --policies ray,random --threads 8 --transport "
      "zmq";
  succeed(compare + " --clusters 8 --out o");
  EXPECT_THAT(run(compare + " --clusters 60 --out o").err, HasSubstr("raise `ulimit -n`"));
}

TEST_F(Program, TheDemoRunsAgentsAsProcessesAndPrintsAComparisonAndTheReport) {
  Launched demo(scratch, "fedsched demo --out d");
  EXPECT_TRUE(eventually([&] { return demo.children().size() >= 4; }));
  const Outcome outcome = demo.wait();
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("synthetic"), HasSubstr("has the lowest mean wait"),
                                 HasSubstr("d/report.html")));
  EXPECT_THAT(file("d/report.html"), HasSubstr("ZeroMQ"));
}

/// A replay of ten million steps, which is under way and would not end by itself within a test.
class LongReplay : public Program {
 protected:
  void SetUp() override {
    scratch.write("w.csv", "job,duration,instances,cpu\na,1,10000000,1\n");
    scratch.write("f.yaml", "clusters: [{name: east, nodes: [{cpu: 1}]}, {name: west, nodes: [{cpu: 1}]}]");
    scratch.write("o/schedule.csv", "earlier");
    replay = std::make_unique<Launched>(
        scratch, "fedsched replay --workload w.csv --federation f.yaml --transport zmq --out o");
    const std::string draft = scratch.path("o/.schedule.csv." + std::to_string(replay->id()) + ".part");
    ASSERT_TRUE(
        eventually([&] { return std::filesystem::exists(draft) && std::filesystem::file_size(draft) > 0; }));
    agents = replay->children();
    ASSERT_EQ(agents.size(), 3);
  }

  pid_t agent(const std::string& role, const std::string& peer) {
    const std::string arguments = role + '\0' + peer;
    for (const pid_t id : agents) {
      if (read_file("/proc/" + std::to_string(id) + "/cmdline").find(arguments) != std::string::npos)
        return id;
    }
    throw std::logic_error("no such agent");
  }

  void expect_clean_stop(const std::string& message) {
    const Outcome outcome = replay->wait();
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr(message));
    EXPECT_TRUE(std::ranges::none_of(agents, is_running));
    EXPECT_THAT(scratch.list("o"), ElementsAre("schedule.csv"));
    EXPECT_EQ(file("o/schedule.csv"), "earlier");
  }

  std::unique_ptr<Launched> replay;
  std::vector<pid_t> agents;
};

TEST_F(LongReplay, StopsWhenTheBusyLocalAgentDies) {
  ::kill(agent("local", "0"), SIGKILL);
  expect_clean_stop("the local agent of cluster 'east'");
}

TEST_F(LongReplay, StopsWhenAnIdleLocalAgentDies) {
  ::kill(agent("local", "1"), SIGTERM);
  expect_clean_stop("the local agent of cluster 'west'");
}

TEST_F(LongReplay, StopsWhenTheGlobalAgentDies) {
  const pid_t global = agent("global", "global");
  ::kill(global, SIGKILL);
  expect_clean_stop("the global agent (process " + std::to_string(global) + ") was killed by signal 9");
}

TEST_F(LongReplay, StopsOnCtrlCEvenWhenAnAgentHangs) {
  ::kill(agent("local", "0"), SIGSTOP);
  ::kill(replay->id(), SIGINT);
  expect_clean_stop("interrupted");
}

TEST_F(LongReplay, TakesItsAgentsWithItWhenItIsKilled) {
  ::kill(replay->id(), SIGKILL);
  EXPECT_TRUE(eventually([&] { return std::ranges::none_of(agents, is_running); }));
  EXPECT_EQ(file("o/schedule.csv"), "earlier");
  replay->wait();
  succeed("fedsched replay --workload " + scratch.write("short.csv", "job,duration,cpu\na,1,1\n") +
          " --federation f.yaml --out o");
  EXPECT_THAT(scratch.list("o"), ElementsAre("report.html", "schedule.csv", "summary.json"))
      << "the next run tidies up";
}

}  // namespace
}  // namespace fedsched
