// Preemption in small replays whose every start can be worked out.
#include <fmt/format.h>

#include "tests/support/builders.hpp"
#include "tests/support/random_case.hpp"
#include "tests/support/referee.hpp"
#include "tests/support/scenario.hpp"

namespace fedsched {
namespace {

constexpr const char* kColumns = "job,submit,duration,cpu,instances,gang,priority,preemptible\n";
constexpr const char* kTimes = "\npreemption: {grace_period: 10, min_run_time: 20, max_preemptions: 2}";

Case on_one_node(const std::string& rows) {
  return given(kColumns + rows, std::string("clusters: [{name: a, nodes: [{cpu: 4}]}]") + kTimes);
}
Case on_two_clusters(const std::string& rows) {
  return given(
      kColumns + rows,
      std::string("clusters: [{name: a, nodes: [{cpu: 4}]}, {name: b, nodes: [{cpu: 4}]}]") + kTimes);
}

class Preempts : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Policy, Preempts,
                         testing::Values("learned", "easy", "least-load", "first-fit", "best-effort"),
                         [](const auto& policy) { return std::to_string(policy.index); });

TEST_P(Preempts, ALowerPriorityAfterItsGracePeriod) {
  EXPECT_EQ(starts(on_one_node("low,0,1000,4,1,,0,true\nurgent,100,50,4,1,,1,\n"), GetParam()),
            "low@160 urgent@110");
}

TEST_P(Preempts, NothingThatIsNotPreemptibleOrOfTheSamePriority) {
  for (const std::string first : {"first,0,1000,4,1,,0,\n", "first,0,1000,4,1,,1,true\n"})
    EXPECT_EQ(starts(on_one_node(first + "urgent,100,50,4,1,,1,\n"), GetParam()), "first@0 urgent@1000");
}

TEST_P(Preempts, NothingBeforeItsMinimumRunTime) {
  EXPECT_EQ(starts(on_one_node("low,0,1000,4,1,,0,true\nurgent,5,50,4,1,,1,\n"), GetParam()),
            "low@80 urgent@30");
}

TEST_P(Preempts, NothingIfThatWouldNotLetTheJobStart) {
  EXPECT_EQ(
      starts(on_one_node("firm,0,300,1,1,,0,\nlow,0,1000,3,1,,0,true\nurgent,100,50,4,1,,1,\n"), GetParam()),
      "firm@0 low@360 urgent@310");
}

TEST_P(Preempts, NothingWhileAnotherClusterHasRoom) {
  EXPECT_EQ(starts(on_two_clusters("low,0,1000,4,1,,0,true\nurgent,100,50,4,1,,1,\n"), GetParam()),
            "low@0 urgent@100");
}

TEST_P(Preempts, TheWorkThatLosesLeastInAnyCluster) {
  Case input = on_two_clusters("old,0,1000,4,1,,0,true\nyoung,60,1000,4,1,,0,true\nurgent,100,50,4,1,,1,\n");
  EXPECT_THAT(starts(input, GetParam()), AllOf(HasSubstr("old@0 "), HasSubstr("urgent@110")));
  input.workload.jobs[0].job.tasks[0].checkpoint = 25 * kSecond;
  EXPECT_THAT(starts(input, GetParam()), HasSubstr("young@60 urgent@110"));
}

TEST_P(Preempts, OnlyAsManyInstancesAsItNeedsButAGangWhole) {
  for (const auto& [gang, lost] : {std::pair("false", 1), std::pair("true", 4)}) {
    const Case input = on_one_node(fmt::format("low,0,1000,1,4,{},0,true\nurgent,100,50,1,1,,1,\n", gang));
    const ReplayLog log = replay_log(input, parse_policy(GetParam()), 1);
    EXPECT_EQ(broken_rule(input, log), "");
    std::int32_t count = 0;
    for (const fedsched::Run& run : log.extra.lost) count += run.count;
    EXPECT_EQ(count, lost);
  }
}

TEST_P(Preempts, AndHoldsTheRoomForTheJobThatItWasFreedFor) {
  EXPECT_EQ(starts(on_one_node("brief,0,103,1,1,,0,true\nlow,0,1000,3,1,,0,true\nurgent,100,50,4,1,,1,\n"
                               "small,104,2000,1,1,,0,\n"),
                   GetParam()),
            "brief@0 low@160 urgent@110 small@160");
}

TEST_P(Preempts, OneInstanceAtMostSoOften) {
  EXPECT_EQ(
      starts(on_one_node(
                 "low,0,1000,4,1,,0,true\none,100,10,4,1,,1,\ntwo,200,10,4,1,,1,\nthree,300,10,4,1,,1,\n"),
             GetParam()),
      "low@220 one@110 two@210 three@1220");
}

TEST(Victim, KeepsItsPlaceInTheQueue) {
  const Case input = on_one_node("low,0,1000,4,1,,0,true\nlater,1,1000,4,1,,0,\nurgent,100,50,4,1,,1,\n");
  for (const char* policy : {"easy", "least-load"})
    EXPECT_EQ(starts(input, policy), "low@160 later@1160 urgent@110") << policy;
}

TEST(Victim, ResumesInAnotherClusterFromItsCheckpoint) {
  Case input = on_two_clusters("low,0,1000,4,1,,0,true\nfirm,0,200,4,1,,0,\nurgent,100,5000,4,1,,1,\n");
  input.workload.jobs[0].job.tasks[0].checkpoint = 30 * kSecond;
  const ReplayLog log = replay_log(input, parse_policy("easy"), 1);
  EXPECT_EQ(broken_rule(input, log), "");
  const fedsched::Run resumed = *std::ranges::find(log.runs, 0, &fedsched::Run::job);
  ASSERT_EQ(log.extra.lost.size(), 1);
  EXPECT_NE(resumed.cluster, log.extra.lost.front().cluster);
  EXPECT_EQ(resumed.start, 200 * kSecond);
  EXPECT_EQ(resumed.end, (200 + 1000 - 90) * kSecond);
}

TEST(Victim, AndTheJobThatStoppedItAreNamedInExplanations) {
  const Case input = on_one_node("low,0,1000,4,1,,0,true\nurgent,100,50,4,1,,1,\n");
  EXPECT_THAT(reason(input, "easy", "urgent", 105), AllOf(HasSubstr("preemption|a|"), HasSubstr("'low'")));
  EXPECT_THAT(reason(input, "easy", "low", 120), AllOf(HasSubstr("preempted"), HasSubstr("'urgent'")));
}

TEST(PreemptionReferee, CatchesAVictimThatHadToBeSpared) {
  const Case input = on_one_node("low,0,1000,4,1,,0,true\nurgent,100,50,4,1,,1,\n");
  const ReplayLog log = replay_log(input, parse_policy("easy"), 1);
  const auto verdict_if = [&](const std::function<void(Case&)>& change) {
    Case changed = input;
    change(changed);
    return broken_rule(changed, log);
  };
  EXPECT_THAT(verdict_if([](Case& c) { c.workload.jobs[0].job.preemptible = false; }),
              HasSubstr("not preemptible"));
  EXPECT_THAT(verdict_if([](Case& c) { c.workload.jobs[0].job.priority = 1; }),
              HasSubstr("no higher priority"));
  EXPECT_THAT(verdict_if([](Case& c) { c.federation.rules.preemption.min_run_time = 101 * kSecond; }),
              HasSubstr("too soon"));
  EXPECT_THAT(verdict_if([](Case& c) { c.workload.jobs[0].job.tasks[0].checkpoint = kSecond; }),
              HasSubstr("wrong time"));
}

}  // namespace
}  // namespace fedsched
