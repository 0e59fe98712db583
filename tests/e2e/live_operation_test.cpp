// Starting, stopping and changing a live federation, and what it keeps.
#include <nlohmann/json.hpp>

#include <csignal>

#include "common/inference/scorer.hpp"
#include "common/parse/federation_file.hpp"
#include "global/policies/learned_features.hpp"
#include "policy/shipped_models.hpp"
#include "tests/e2e/live_federation.hpp"
#include "tests/support/random_case.hpp"
#include "transport/codec/service_wire.hpp"
#include "transport/zmq/socket.hpp"

namespace fedsched {
namespace {

using LiveOperation = LiveFederation;

TEST_F(LiveOperation, UpDividesThisMachineAndStopsCleanlyOnEitherSignal) {
  for (const int signal : {SIGINT, SIGTERM}) {
    federation = std::make_unique<Launched>(scratch, "fedsched up --state s");
    await_line("s/ready");
    const std::vector<pid_t> agents = federation->children();
    EXPECT_THAT(agents, AllOf(testing::Contains(await_pid("s/global.pid")),
                              testing::Contains(await_pid("s/local-a.pid"))));
    ask("wait " + submit("-- true"));
    const Outcome outcome = down(signal);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out,
                AllOf(HasSubstr("Dashboard: http://127.0.0.1:"), Not(HasSubstr(await_line("s/token")))));
    EXPECT_TRUE(std::ranges::none_of(agents, is_running));
    EXPECT_THAT(scratch.list("s"), testing::Each(Not(testing::ContainsRegex("ready|pid"))));
  }
  EXPECT_THAT(client("status").err, HasSubstr("start one with `fedsched up --state s`"));
  for (const std::string& line : split(file("s/logs/global.log") + file("s/logs/local-a.log"), "\n"))
    EXPECT_TRUE(nlohmann::json::parse(line).contains("event")) << line;
}

TEST_F(LiveOperation, ASubmissionWaitsUntilUpIsReady) {
  scratch.write("f.yaml", kTwoClusters);
  federation = std::make_unique<Launched>(scratch, "fedsched up --state s --federation f.yaml");
  eventually([&] { return std::filesystem::exists(scratch.path("s/up.pid")); });
  EXPECT_EQ(submit("--allowed-clusters west -- true"), "1");
}

TEST_F(LiveOperation, ABadSetUpEndsUpWithTheReason) {
  for (const auto& [flags, why] :
       std::map<std::string, const char*>{{"--policy rlsk", "needs a model"},
                                          {"--listen 0.0.0.0:0", "add --tls-certificate"},
                                          {"--cgroup .", "lacks the controllers"},
                                          {"--agents nonsense", "cannot listen on 'nonsense'"}}) {
    const Outcome outcome = run("fedsched up --state s " + flags);
    EXPECT_EQ(outcome.status, 2) << flags;
    EXPECT_THAT(outcome.err, HasSubstr(why));
  }
}

TEST_F(LiveOperation, AChangeUnderRunningJobsIsRefusedAndLeavesTheOldSetUp) {
  std::filesystem::create_directory(scratch.path("s"));
  up();
  EXPECT_EQ(std::filesystem::status(scratch.path("s/global.db-wal")).permissions(),
            std::filesystem::perms::owner_read | std::filesystem::perms::owner_write);
  submit("--allowed-clusters east" + held_command("a"));
  await_pid("a.pid");
  down(SIGTERM);
  const std::string before = file("s/federation.yaml");
  scratch.write("new.yaml", "clusters: [{name: east, nodes: [{cpu: 1}]}]");
  for (const std::string flags : {"--federation new.yaml", "--executor emulated"})
    EXPECT_THAT(run("fedsched up --state s " + flags).err, HasSubstr("have changed while it has jobs"));
  EXPECT_EQ(file("s/federation.yaml"), before);
}

TEST_F(LiveOperation, AnEmulatedCommandSaysThatItDidNotRun) {
  up("--executor emulated");
  EXPECT_THAT(ask("wait " + submit("--estimate 0.01 -- true")), HasSubstr("no command ran"));
}

TEST_F(LiveOperation, AClusterOfAnotherHostJoinsOnceItsKeyIsAllowed) {
  up("--lease 6 --agents 'tcp://127.0.0.1:*'");
  const std::string endpoint =
      split(nlohmann::json::parse(await_line("s/logs/global.log"))["endpoints"].get<std::string>(), " ")
          .front();
  scratch.write("global.pub", ask("key"));
  scratch.write("far.yaml", "clusters: [{name: far, nodes: [{cpu: 8}]}]");
  const std::string local =
      "fedsched local --state other --federation far.yaml --global-key global.pub --global " + endpoint;
  launch(local);
  ASSERT_TRUE(eventually([&] { return federation->err_so_far().find("key_refused") != std::string::npos; }));
  EXPECT_THAT(ask("cluster list"), Not(HasSubstr("far")));
  scratch.write("s/keys/allowed/far", succeed("fedsched key --state other --cluster far"));
  ASSERT_TRUE(eventually([&] { return ask("cluster list").find("far") != std::string::npos; }));
  EXPECT_THAT(ask("wait " + submit("--cpu 8 -- echo from afar")), HasSubstr("succeeded in far"));
  EXPECT_EQ(ask("logs 1"), "from afar\n");
  EXPECT_THAT(ask("cluster drain far"), testing::ContainsRegex("far +drained"));
  ask("cluster resume far");
  std::filesystem::remove(scratch.path("s/keys/allowed/far"));
  EXPECT_TRUE(
      eventually([&] { return testing::Value(ask("cluster list"), testing::ContainsRegex("far +silent")); }));
}

TEST_F(LiveOperation, ANewModelLoadsWithoutARestartAndSurvivesOneAndABadOneIsRefused) {
  const auto model_that_scores = [&](const char* name, float score,
                                     std::size_t inputs = kRouteFeatures.width) {
    Model model = *shipped_model(kLearned);
    model.networks["route"] = {{{inputs, 1, std::vector<float>(inputs), {score}}}};
    return scratch.write(name, encode_model(model));
  };
  const auto scores_of_next = [&] {
    const std::string id = submit("-- true");
    ask("wait " + id);
    return ask("explain " + id);
  };
  up("--model learned=" + model_that_scores("first", 11));
  EXPECT_THAT(scores_of_next(), HasSubstr("st 11"));
  const std::string global = await_line("s/global.pid");
  ask("reload --model learned=" + model_that_scores("second", 22));
  for (const std::string& bad :
       {"learned=" + model_that_scores("unfit", 33, 5),
        "learned=" + scratch.write("cut", file("second").substr(0, 99)), std::string("learned-jct=second")})
    EXPECT_EQ(client("reload --model " + bad).status, 2) << bad;
  EXPECT_THAT(scores_of_next(), HasSubstr("st 22"));
  EXPECT_EQ(await_line("s/global.pid"), global);
  EXPECT_THAT(file("s/logs/local-east.log"), testing::ContainsRegex("policy_set.*policy_set"));
  kill_hard("s/global.pid");
  EXPECT_THAT(scores_of_next(), HasSubstr("st 22"));
}

TEST_F(LiveOperation, APlayedTraceComesBackAsHistoryThatReplays) {
  up("--executor emulated --policy least-load");
  scratch.write("w.csv",
                "job,task,submit,duration,instances,cpu,after\netl,a,0,20,3,2,\netl,b,0,5,1,1,a\nhuge,x,1,1,"
                "1,99,\nlast,x,30,10,1,1,\n");
  EXPECT_THAT(client("play --workload w.csv --speed 100").err,
              HasSubstr("left out: job 'huge' can never run"));
  ask("wait");
  ask("backup --out copy.db");
  succeed("fedsched trace convert s --out past.csv");
  succeed("fedsched trace convert copy.db --out same.csv");
  EXPECT_EQ(file("past.csv"), file("same.csv"));
  const Workload past = load_workload(scratch.path("past.csv"));
  ASSERT_EQ(past.jobs.size(), 2);
  EXPECT_THAT(past.jobs[0].durations, ElementsAre(200'000, 50'000));
  EXPECT_THAT(past.jobs[0].job.tasks[1].after, ElementsAre(0));
  succeed("fedsched replay --workload past.csv --federation s/federation.yaml --out o");

  down(SIGTERM);
  succeed("sh -c 'rm s/global.db*; cp copy.db s/global.db'");
  up();
  EXPECT_EQ(field("2", "state"), "succeeded");
  EXPECT_EQ(submit("-- true"), "3");
  EXPECT_THAT(client("play --workload w.csv").err, HasSubstr("--executor emulated"));
}

TEST_F(LiveOperation, ThePlacerAsksThePolicyServiceAndGoesOnWithoutIt) {
  const std::string endpoint = "ipc://" + scratch.path("service");
  auto service = std::make_unique<Socket>(Socket::listen(endpoint));
  up("--policy ppo --service-deadline 1 --policy-service " + endpoint,
     "clusters: [{name: a, nodes: [{cpu: 1, count: 2}]}]");
  submit("-- true");
  const Incoming question = service->receive(std::chrono::minutes(1)).value_or(Incoming());
  ASSERT_TRUE(
      service->send_to(question.peer, encode(ScoreAnswer{decode<ScoreRequest>(question.bytes).id, {0, 1}})));
  ask("wait 1");
  EXPECT_THAT(ask("explain 1"), HasSubstr("; node node-1"));
  service.reset();
  ask("wait " + submit("-- true"));
}

TEST_F(LiveOperation, AQLearningControllerRunsBesideThePolicy) {
  const Federation clusters = parse_federation(kTwoClusters, "f.yaml");
  scratch.write(
      "q",
      encode_model(*policy_with_random_models("learned+q-learning", clusters, 3).models.at("q-learning")));
  up("--controller q-learning --model q-learning=q");
  ask("wait " + submit("-- true"));
  EXPECT_THAT(ask("status"),
              AllOf(HasSubstr("Policy: learned+q-learning"), Not(HasSubstr("model has failed"))));
}

}  // namespace
}  // namespace fedsched
