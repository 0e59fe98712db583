// Situations in which room could be left idle, or be given to the wrong job, each with its right schedule.
#include "tests/support/builders.hpp"
#include "tests/support/scenario.hpp"

namespace fedsched {
namespace {

constexpr std::array kLatePolicies = {"learned", "easy", "easy-plus", "best-effort",
                                      "late/shortest/best-fit"};

TEST(IdleRoom, IsUsedBesideWorkThatRunsForWeeks) {
  const Case input = given(
      "job,submit,duration,estimate,cpu,gpu\nday,0,9e4,9e4,8,8\nweeks,50,2e6,2e6,2,2\nnew,90,9e4,9e4,1,1\n",
      "clusters: [{name: a, nodes: [&n {cpu: 32, gpu: 8}]}, {name: b, nodes: [*n]}]");
  for (const char* policy : kLatePolicies)
    EXPECT_EQ(starts(input, policy), "day@0 weeks@50 new@90") << policy;
}

TEST(IdleRoom, OfOneResourceIsUsedThoughWorkQueuesForAnother) {
  const Case input =
      given("job,submit,duration,estimate,instances,cpu,gpu\ntrain,0,900,900,100,3,1\nreport,9,60,60,2,1,0\n",
            "clusters: [{name: a, nodes: [{cpu: 16, gpu: 4}]}]");
  for (const char* policy : kLatePolicies) EXPECT_EQ(starts(input, policy), "train@0 report@9") << policy;
}

TEST(IdleRoom, OfOnePoolIsUsedThoughWorkQueuesForAnother) {
  const Case input = given(
      "job,submit,duration,estimate,instances,cpu,node_labels\nmany,0,900,900,100,1,pool=x\nother,9,60,60,2,"
      "1,pool=y\n",
      "clusters: [{name: a, nodes: [{name: x, cpu: 4, labels: {pool: x}}, {name: y, cpu: 4, labels: {pool: "
      "y}}]}]");
  for (const char* policy : kLatePolicies) EXPECT_EQ(starts(input, policy), "many@0 other@9") << policy;
}

TEST(IdleRoom, ThatWaitingWorkNeedsIsLeftToItAndTheReasonSaysSo) {
  const Case input =
      given("job,submit,duration,estimate,instances,cpu\nmany,0,100,100,3,3\nsmall,9,500,500,2,1\n",
            "clusters: [{name: a, nodes: [{cpu: 4}]}]");
  EXPECT_THAT(reason(input, "best-effort", "small", 10),
              AllOf(HasSubstr("backlog|a|"), HasSubstr("job 'many' waits there")));
}

TEST(IdleRoom, BesideABacklogIsUsedByAJobThatStartsWhole) {
  for (const std::string small : {"1,2,", "3,1,", "2,1,true"}) {
    const Case input =
        given("job,submit,duration,estimate,instances,cpu,gang\nmany,0,900,900,10,5,\nsmall,9,60,60," +
                  small + "\n",
              "clusters: [{name: a, nodes: [{cpu: 8}]}]");
    for (const char* policy : kLatePolicies)
      EXPECT_EQ(starts(input, policy), "many@0 small@9") << policy << " " << small;
  }
}

TEST(IdleRoom, OnPartlyUsedGpusIsUsedByAGang) {
  for (const std::string rows : {"old,0,900,900,1,1,0.5,\ngang,9,60,60,3,1,0.5,true\n",
                                 "old,0,900,900,2,1,0.6,\ngang,9,60,60,2,1,0.4,true\n"}) {
    const Case input = given("job,submit,duration,estimate,instances,cpu,gpu,gang\n" + rows,
                             "clusters: [{name: a, nodes: [{cpu: 8, gpu: 2}]}]");
    for (const char* policy : kLatePolicies)
      EXPECT_EQ(starts(input, policy), "old@0 gang@9") << policy << " " << rows;
  }
}

TEST(FairShare, TakesAReservationFromAQueueThatHasHadMore) {
  const Case input = given(
      "job,submit,duration,estimate,cpu,queue,allowed_clusters\npast,0,28800,28800,8,heavy,a\nother,0,30000,"
      "30000,8,other,b\n"
      "again,29000,900,900,8,heavy,b\nnew,29500,900,900,8,light,b\n",
      "clusters: [{name: a, nodes: [{cpu: 8}]}, {name: b, nodes: [{cpu: 8}]}]");
  for (const char* policy : kLatePolicies)
    EXPECT_THAT(starts(input, policy), HasSubstr("again@30900 new@30000")) << policy;
}

TEST(GpuNodes, DoNotTakeAnArrayThatFitsACpuCluster) {
  const Case input =
      given("job,submit,duration,estimate,instances,cpu,gpu\narray,0,900,900,8,4,0\ntrain,9,60,60,1,30,1\n",
            "clusters: [{name: m, nodes: [{name: g, cpu: 32, gpu: 4}, {name: c, cpu: 4}]}, {name: c, nodes: "
            "[{cpu: 32}]}]");
  for (const char* policy : kLatePolicies) EXPECT_EQ(starts(input, policy), "array@0 train@9") << policy;
}

TEST(Preference, IsNotFollowedForASmallClusterThatTheRouteWouldChooseToo) {
  const Case input =
      given("job,submit,duration,estimate,instances,cpu,preferred_clusters\narray,0,600,600,256,1,near\n",
            "clusters: [{name: near, nodes: [{cpu: 4}]}, {name: far, nodes: [{count: 4, cpu: 64}]}]");
  for (const char* policy : {"easy", "least-load", "first-fit"})
    EXPECT_EQ(replay_log(input, parse_policy(policy), 1).runs.front().cluster, 1) << policy;
}

TEST(Reasons, GiveTheRoomThatIsFreeThoughNoJobFitsIt) {
  const Case input =
      given("job,submit,duration,estimate,cpu,memory\nold,0,900,900,1,60Gi\nnew,9,60,60,1,8Gi\n",
            "clusters: [{name: a, nodes: [{cpu: 32, memory: 64Gi}]}]");
  EXPECT_THAT(reason(input, "best-effort", "new", 10), HasSubstr("no node has more than memory 4Gi free"));
}

TEST(IdleRoom, IsUsedWhileAGangWaitsForANodeThatIsDown) {
  Case input =
      given("job,submit,duration,estimate,instances,cpu,gang\nwide,0,500,500,3,4,true\nsmall,20,60,60,4,2,\n",
            "clusters: [{name: a, nodes: [{count: 3, cpu: 4}]}]");
  input.outages = {{0, 0, 10 * kSecond, 9000 * kSecond}};
  for (const char* policy : kLatePolicies) EXPECT_EQ(starts(input, policy), "wide@9000 small@20") << policy;
}

TEST(Gang, GoesWhereItsInstancesFitAndNotWhereOnlyTheirTotalDoes) {
  const Case input = given(
      "job,submit,duration,estimate,instances,cpu,gang,allowed_clusters\n"
      "long,0,9000,9000,2,5,,a\nshort,0,600,600,1,12,,b\ngang,100,50,50,2,6,true,\n",
      "clusters: [{name: a, nodes: [{count: 3, cpu: 8}]}, {name: b, nodes: [{cpu: 12}]}]");
  for (const char* policy : kLatePolicies)
    EXPECT_EQ(starts(input, policy), "long@0 short@0 gang@600") << policy;
}

TEST(Quota, IsNotHeldByWorkWhoseNodesAreDown) {
  Case input = given(
      "job,submit,duration,estimate,cpu,queue,allowed_clusters\nfirst,0,500,500,8,q,a\nnext,60,50,50,8,q,\n",
      "queues: [{name: q, quota: {cpu: 8}}]\n"
      "clusters: [{name: a, nodes: [{name: big, cpu: 8}, {name: small, cpu: 1}]}, {name: b, nodes: [{cpu: "
      "8}]}]");
  for (const std::optional<NodeId> node : {std::optional<NodeId>(), std::optional<NodeId>(0)}) {
    input.outages = {{0, node, 10 * kSecond, 9000 * kSecond}};
    for (const char* policy : {"learned", "easy", "least-load"})
      EXPECT_EQ(starts(input, policy), "first@9000 next@60") << policy;
  }
}

TEST(Preference, IsNotFollowedIfItWouldStretchTheJob) {
  const Case input = given(
      "job,submit,duration,estimate,instances,cpu,preferred_clusters\nsmall,0,60,60,2,1,near\narray,100,60,"
      "60,64,1,near\n",
      "clusters: [{name: far, nodes: [{cpu: 64}]}, {name: near, nodes: [{cpu: 4}]}]");
  for (const char* policy : {"learned", "easy", "least-load"})
    EXPECT_EQ(homes(input, policy), "small@near array@far") << policy;
}

TEST(GpuNodes, TakeOnlyThePartOfAGangThatFitsNowhereElse) {
  const Case input = given(
      "job,submit,duration,estimate,instances,cpu,gpu,gang\nmpi,0,900,900,5,1,0,true\ntrain,9,60,60,1,3,1,\n",
      "clusters: [{name: a, nodes: [{name: g, cpu: 4, gpu: 1}, {name: c, cpu: 4}]}]");
  for (const char* policy : {"learned", "first-fit", "least-load"})
    EXPECT_EQ(starts(input, policy), "mpi@0 train@9") << policy;
}

TEST(FairShare, ForgetsAsFastAsTheHalfLifeSays) {
  // Queue x has had 1,000 s long ago, and queue y 100 s just now.
  const std::string csv =
      "job,submit,duration,estimate,cpu,queue\nold,0,1000,1000,4,x\nrecent,9000,100,100,4,y\n"
      "y,9001,10,10,4,y\nx,9002,10,10,4,x\n";
  const auto under = [&](const std::string& rules) {
    return starts(given(csv, "clusters: [{name: a, nodes: [{cpu: 4}]}]\n" + rules), "least-load");
  };
  EXPECT_THAT(under(""), HasSubstr("y@9100 x@9110"));
  EXPECT_THAT(under("fair_share_half_life: 10m"), HasSubstr("y@9110 x@9100"));
  EXPECT_THAT(under("fair_share_half_life: 0"), HasSubstr("y@9100 x@9110")) << "a tie goes to the older job";
}

TEST(Starvation, ByDefaultDoesNotMakeALongBacklogFirstComeFirstServed) {
  // Four days of large jobs arrive at once, and a small one every hour.
  std::string csv = "job,submit,duration,estimate,instances,cpu\n";
  for (int i = 0; i < 96; ++i) csv += "large" + std::to_string(i) + ",0,900,900,16,1\n";
  for (int i = 1; i < 72; ++i)
    csv += "small" + std::to_string(i) + "," + std::to_string(3600 * i) + ",60,60,1,1\n";
  const auto rule_of_last = [&](const std::string& rules) {
    return reason(given(csv, "clusters: [{name: a, nodes: [{cpu: 4}]}]\n" + rules), "late/shortest/best-fit",
                  "small71", 75 * 3600);
  };
  EXPECT_EQ(rule_of_last(""), "") << "it has started within four hours";
  EXPECT_NE(rule_of_last("max_wait: 12h"), "");
}

// Both users' jobs claim 1,000 s. Ann's have taken 10 and 30 s, and Bob's 50 s.
TEST(EasyPlus, BackfillsByTheMeanOfTheUsersLastTwoRunTimesShortestFirst) {
  const std::string csv =
      "job,user,submit,duration,estimate,cpu\nlong,,0,900,900,3\n"
      "a1,ann,0,90,1000,1\na2,ann,0,10,1000,1\na3,ann,0,30,1000,1\nb1,bob,0,50,1000,1\n"
      "busy,,200,640,640,1\nhead,,201,10,10,4\nb2,bob,202,50,1000,1\na4,ann,203,25,1000,1\n";
  const Case input = given(csv, "clusters: [{name: a, nodes: [{cpu: 4}]}]");
  for (const char* policy : {"easy-plus", "least-load/easy-plus/kube"})
    EXPECT_THAT(starts(input, policy), HasSubstr("head@900 b2@910 a4@840")) << policy;
  EXPECT_THAT(starts(input, "easy"), HasSubstr("head@900 b2@910 a4@910"));
}

TEST(EasyPlus, ExpectsAJobThatOutlivesItsPredictionToEndAtItsLimit) {
  const Case input = given(
      "job,user,submit,duration,estimate,cpu\nquick,ann,0,10,1000,1\nslow,ann,100,800,1000,3\n"
      "head,,101,10,10,4\nfill,,102,500,500,1\n",
      "clusters: [{name: a, nodes: [{cpu: 4}]}]");
  EXPECT_EQ(starts(input, "easy-plus"), "quick@0 slow@100 head@900 fill@110");
}

TEST(Reasons, BlameTheLabelsOnlyIfOtherNodesHaveRoom) {
  const Case input = given(
      "job,submit,duration,estimate,cpu,gpu,node_labels\nfirst,0,99,99,1,1,\n"
      "tolerant,1,9,9,1,1,tolerate:gpu\npicky,1,9,9,1,1,zone=x\n",
      "clusters: [{name: a, nodes: [{name: g, cpu: 4, gpu: 1, labels: {zone: x}}, {name: c, cpu: 4}]}]");
  for (const char* policy : {"least-load", "easy"}) {
    for (const char* job : {"tolerant", "picky"})
      EXPECT_THAT(reason(input, policy, job, 5), HasSubstr("resources|a|")) << policy;
  }
}

}  // namespace
}  // namespace fedsched
