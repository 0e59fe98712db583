// Guarantees and strict queues in small replays.
#include "common/parse/federation_file.hpp"
#include "global/rules/quota_divider.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/random_case.hpp"
#include "tests/support/referee.hpp"
#include "tests/support/scenario.hpp"

namespace fedsched {
namespace {

std::string eight_cores(const std::string& queues) {
  return "clusters: [{name: a, nodes: [{cpu: 4}]}, {name: b, nodes: [{cpu: 4}]}]\n"
         "preemption: {grace_period: 10, min_run_time: 20}\nqueues: " +
         queues;
}

Case halves(const std::string& rows) {
  return given("job,submit,duration,cpu,queue,preemptible,priority\n" + rows,
               eight_cores("[{name: red, guarantee: {cpu: 4}}, {name: blue, guarantee: {cpu: 4}}]"));
}

TEST(Guarantee, IsLentWhileIdleAndTakenBackFromTheBorrowerWhateverItsPriority) {
  const Case input =
      halves("own,0,1000,4,red,true,9\nborrowed,50,1000,4,red,true,9\nback,100,50,4,blue,,0\n");
  for (const char* policy : {"learned", "easy", "first-fit"})
    EXPECT_EQ(starts(input, policy), "own@0 borrowed@160 back@110") << policy;
}

TEST(Guarantee, IsNotLentToWorkThatCannotBePreempted) {
  const Case input = halves("own,0,1000,4,red,,0\nfirm,50,1000,4,red,,0\nback,100,50,4,blue,,0\n");
  for (const char* policy : {"learned", "easy", "least-load"})
    EXPECT_EQ(starts(input, policy), "own@0 firm@1000 back@100") << policy;
  EXPECT_THAT(reason(input, "easy", "firm", 60), AllOf(HasSubstr("guarantee|"), HasSubstr("preemptible")));
}

TEST(Guarantee, ProtectsItsQueueFromAnotherQueuesPriority) {
  const Case input = halves("own,0,1000,4,red,true,0\nfirst,0,1000,4,blue,,0\nurgent,100,50,4,blue,true,9\n");
  EXPECT_EQ(starts(input, "easy"), "own@0 first@0 urgent@1000");
}

TEST(Guarantee, LeavesTheQuotaAsTheCapOnBorrowing) {
  const Case input =
      given("job,submit,duration,cpu,queue\none,0,100,3,red\ntwo,0,100,3,red\nthree,0,100,1,red\n",
            eight_cores("[{name: red, guarantee: {cpu: 2}, quota: {cpu: 6}, preemptible: true},"
                        " {name: blue, guarantee: {cpu: 6}}]"));
  EXPECT_EQ(starts(input, "easy"), "one@0 two@0 three@100");
}

TEST(QuotaDivision, GivesWhatNobodyUsesToTheFirstInLineAndNotToOneThatMerelyHoldsIt) {
  const auto cores = [](double count) { return to_amounts(amount(count)); };
  const auto claimant = [&](double wanted, double charged, double used) {
    return Claimant{cores(wanted), cores(wanted), cores(charged), cores(used)};
  };
  // Of five cores, four are used. The second claimant holds the fifth, and the third is to run down.
  std::vector line = {claimant(1, 0, 0), claimant(4, 2, 1), claimant(3, 3, 3)};
  EXPECT_THAT(divide_among(line, amount(5)), ElementsAre(cores(0), cores(1), cores(0)));
  line[1].charged = cores(1);
  EXPECT_THAT(divide_among(line, amount(5)), ElementsAre(cores(1), cores(1), cores(0)));
}

TEST(Guarantee, MayNotExceedTheQuotaOrTheNodes) {
  const auto error_of = [](const std::string& queues) {
    return input_error([&] { parse_federation(eight_cores(queues), "f.yaml"); });
  };
  EXPECT_THAT(error_of("[{name: red, guarantee: {cpu: 4}, quota: {cpu: 2}}]"),
              HasSubstr("more than its quota"));
  EXPECT_THAT(error_of("[{name: red, guarantee: {cpu: 5}}, {name: blue, guarantee: {cpu: 4}}]"),
              HasSubstr("with queue 'blue'"));
  EXPECT_THAT(error_of("[{name: red, guarantee: {gpus: 1}}]"), HasSubstr("'gpu'"));
}

TEST(SharingRules, SurviveBeingWrittenOut) {
  const Federation federation = parse_federation(
      "clusters: [{name: a, nodes: [{cpu: 4, resources: {amd.com/gpu: 2, ephemeral-storage: 1Ti}}]}]\n"
      "strict_queues: true\npreemption: {grace_period: 1m, max_preemptions: 7}\n"
      "queues: [{name: q, preemptible: true, quota: {amd.com/gpu: 2}, guarantee: {cpu: 1, resources: "
      "{amd.com/gpu: 1}}}]",
      "f.yaml");
  const Federation again = parse_federation(format_federation(federation), "g.yaml");
  EXPECT_TRUE(again.rules == federation.rules);
  EXPECT_EQ(again.capacity(), federation.capacity());
  EXPECT_EQ(again.rules.queues.at(0).guarantee.named["amd.com/gpu"], 1);
  EXPECT_EQ(again.rules.preemption.grace_period, 60 * kSecond);
}

TEST(StrictQueues, RefuseAnUnknownQueueAndSuggestTheNearest) {
  const Case input =
      given("job,submit,duration,cpu,queue\ngood,0,10,1,research\ntypo,0,10,1,reserach\n",
            eight_cores("[{name: research, quota: {cpu: 1}}, {name: ads}]\nstrict_queues: true"));
  const ReplayLog log = replay_log(input, parse_policy("easy"), 1);
  EXPECT_EQ(broken_rule(input, log), "");
  ASSERT_EQ(log.refusals.size(), 1);
  EXPECT_THAT(log.refusals[0].reason, AllOf(HasSubstr("'reserach'"), HasSubstr("'research'")));
}

}  // namespace
}  // namespace fedsched
