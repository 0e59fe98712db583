// Preemption, guarantees, named gangs, named resources and split jobs with real commands.
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tests/e2e/live_federation.hpp"

namespace fedsched {
namespace {

using LiveSharing = LiveFederation;

constexpr const char* kOneCore =
    "clusters: [{name: east, nodes: [{cpu: 1}]}]\npreemption: {grace_period: 0.5, min_run_time: 0}\n";

TEST_F(LiveSharing, AVictimGetsSigtermAndRunsAgainWithoutARetryEvenIfItExitsWithZero) {
  up("", kOneCore);
  scratch.write("low.sh",
                "[ -e saved ] && echo resumed && exit\ntrap 'echo saving; : >saved; exit 0' TERM\necho $$ "
                ">low.pid\nsleep 600 & wait\n");
  const std::string low = submit("--name low --preemptible -- sh low.sh");
  await_pid("low.pid");
  const std::string urgent = submit("--name urgent --priority 1 -- true");
  ask("wait " + urgent + " " + low);
  EXPECT_THAT(ask("logs " + low), AllOf(HasSubstr("saving\n"), HasSubstr("resumed\n")));
  for (const std::string& id : {low, urgent}) {
    const nlohmann::json listed = nlohmann::json::parse(ask("explain --json " + id)).at("preemptions");
    ASSERT_EQ(listed.size(), 1);
    EXPECT_EQ(listed[0].at("victim_name"), "low");
    EXPECT_EQ(listed[0].at("by_name"), "urgent");
    EXPECT_EQ(listed[0].at("reason"), "priority");
  }
}

TEST_F(LiveSharing, AGuaranteeIsTakenBackFromABorrowerThatIgnoresSigterm) {
  up("", kOneCore + std::string("strict_queues: true\nqueues: [{name: owner, guarantee: {cpu: 1}}, {name: "
                                "guest, preemptible: true}]"));
  EXPECT_THAT(client("submit --queue onwer -- true").err, HasSubstr("'owner'"));
  EXPECT_THAT(client("submit --queue guest --preemptible=false -- true").err, HasSubstr("preemptible"));
  scratch.write(
      "deaf.sh",
      "[ $FEDSCHED_TRY = 2 ] && exit\ntrap '' TERM\necho $$ >deaf.pid\nwhile :; do sleep 0.1; done\n");
  const std::string guest = submit("--queue guest --priority 9 -- sh deaf.sh");
  const pid_t deaf = await_pid("deaf.pid");
  ask("wait " + submit(fmt::format("--queue owner -- sh -c '! kill -0 {}'", deaf)));
  ask("wait " + guest);
}

TEST_F(LiveSharing, EachMemberOfANamedGangLearnsItsRank) {
  up();
  scratch.write("job.yaml", R"(tasks:
  - {name: driver, gang: all, command: &say 'echo $FEDSCHED_GANG_RANK/$FEDSCHED_GANG_SIZE $FEDSCHED_GANG_ADDRESS'}
  - {name: worker, gang: all, instances: 2, command: *say}
)");
  ask("wait " + submit("job.yaml"));
  EXPECT_EQ(ask("logs --raw --task driver 1"), "0/3 127.0.0.1\n");
  EXPECT_THAT(ask("logs --task worker 1"), AllOf(HasSubstr("1/3 127.0.0.1\n"), HasSubstr("2/3 127.0.0.1\n")));
}

TEST_F(LiveSharing, ANamedResourceIsCountedAndExplained) {
  up("",
     "clusters: [{name: east, nodes: [{cpu: 4}]}, {name: west, nodes: [{cpu: 4, resources: "
     "{example.com/seat: 1}}]}]");
  submit("--resources example.com/seat=1" + held_command("first"));
  await_pid("first.pid");
  const std::string second = submit("--resources example.com/seat=1 -- true");
  EXPECT_THAT(ask("explain " + second), HasSubstr("example.com/seat"));
  EXPECT_THAT(client("submit --resources example.com/seat=2 -- true").err, HasSubstr("example.com/seat"));
  scratch.write("first.go", "");
  EXPECT_THAT(ask("wait " + second), HasSubstr("succeeded in west"));
}

TEST_F(LiveSharing, ASplitJobRunsEachInstanceOnceInBothClustersAndBearsSomeFailures) {
  up();
  scratch.write("trial.sh",
                "echo $FEDSCHED_INSTANCE >>ran\necho in $FEDSCHED_CLUSTER\n"
                "until [ $(wc -l <ran) -ge 8 ]; do sleep 0.02; done\n[ $FEDSCHED_INSTANCE -ge 2 ]\n");
  const std::string id = submit("--split --max-failed 2 --instances 20 -- sh trial.sh");
  EXPECT_THAT(ask("wait " + id), HasSubstr("succeeded"));
  std::vector<std::string> ran = split(trim(file("ran")), "\n");
  EXPECT_EQ(ran.size(), 20);
  EXPECT_EQ(std::set(ran.begin(), ran.end()).size(), 20);
  EXPECT_THAT(ask("logs " + id),
              AllOf(HasSubstr("in east"), HasSubstr("in west"), HasSubstr("instance 19,")));
  EXPECT_EQ(
      nlohmann::json::parse(field(id, "instances")),
      (nlohmann::json{{"waiting", 0}, {"running", 0}, {"succeeded", 18}, {"failed", 2}, {"total", 20}}));
  EXPECT_EQ(client("wait " + submit("--split --max-failed 1 --instances 20 -- sh trial.sh")).status, 1);
}

TEST_F(LiveSharing, CancellingASplitJobStopsItInEveryCluster) {
  up();
  const std::string id =
      submit("--split --instances 3 --cpu 4 -- sh -c 'echo $$ >$FEDSCHED_CLUSTER.pid; sleep 600'");
  const std::array pids = {await_pid("east.pid"), await_pid("west.pid")};
  ask("cancel " + id);
  EXPECT_THAT(client("wait " + id).out, HasSubstr("was cancelled"));
  for (const pid_t pid : pids) EXPECT_FALSE(is_running(pid));
}

}  // namespace
}  // namespace fedsched
