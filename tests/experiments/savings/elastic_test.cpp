// Elastic nodes, `burst_after` and costs, on cases that are small enough to work out by hand.
#include "common/parse/federation_file.hpp"
#include "experiments/replay/trial.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/scenario.hpp"

namespace fedsched {
namespace {

constexpr const char* kSiteAndCloud = R"(
queues: [{name: patient, burst_after: 600}, {name: thrifty, burst_after: never}]
clusters:
  - {name: cloud, nodes: [{min_count: 0, count: 3, cpu: 4, price: 36, boot_delay: 100}]}
  - {name: site, nodes: [{cpu: 4, price: 3.6}]}
)";
constexpr const char* kOneMixedCluster = R"(
queues: [{name: patient, burst_after: 600}]
clusters: [{name: c, nodes: [{min_count: 1, count: 4, cpu: 4, price: 36, boot_delay: 100}]}]
)";

Case bursting(const std::string& rows, const std::string& federation = kSiteAndCloud) {
  return given("job,submit,duration,estimate,instances,cpu,queue,gang\n" + rows, federation);
}

Metrics metrics_under(const Case& input, const std::string& policy) {
  return run_trial(input, parse_policy(policy), 1, {}).metrics;
}

class Elastic : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Policy, Elastic,
                         testing::Values("learned", "least-load", "easy", "late/shortest/kube"));

TEST_P(Elastic, FixedNodesGoFirstAndAnElasticOneStartsAfterItsBootDelay) {
  const Case input = bursting("a,0,1000,1000,1,4,,\nb,10,500,500,1,4,,\n");
  EXPECT_EQ(starts(input, GetParam()), "a@0 b@110");
  EXPECT_EQ(homes(input, GetParam()), "a@site b@cloud");
  const Metrics metrics = metrics_under(input, GetParam());
  // The cloud's node boots for 100 s, works for 500 s and idles for 60 s, at 0.01 a second.
  EXPECT_NEAR(metrics.elastic_nodes.cost, 6.6, 1e-9);
  EXPECT_NEAR(metrics.nodes.cost, 6.6 + 1, 1e-9);
  EXPECT_NEAR(metrics.clusters[0].utilization, 500.0 / 660, 1e-3);
  EXPECT_NEAR(metrics.utilization[0], 1500.0 / 1660, 1e-3);
}

TEST_P(Elastic, ANodeThatIsStillOnTakesWorkAtOnceAndOneThatHasStoppedBootsAgain) {
  EXPECT_EQ(starts(bursting("a,0,9000,9000,1,4,,\nb,10,90,90,1,4,,\nc,250,50,50,1,4,,\nd,361,9,9,1,4,,\n"),
                   GetParam()),
            "a@0 b@110 c@250 d@461");
}

TEST_P(Elastic, AJobWaitsForFixedNodesUntilBurstAfter) {
  for (const char* federation : {kSiteAndCloud, kOneMixedCluster}) {
    EXPECT_EQ(starts(bursting("a,0,9000,9000,1,4,,\nb,10,50,50,1,4,patient,\n", federation), GetParam()),
              "a@0 b@710");
    const Case brief = bursting("a,0,500,500,1,4,,\nb,10,50,50,1,4,patient,\n", federation);
    EXPECT_EQ(starts(brief, GetParam()), "a@0 b@500");
    EXPECT_EQ(metrics_under(brief, GetParam()).elastic_nodes.cost, 0);
    EXPECT_THAT(reason(brief, GetParam(), "b", 100), HasSubstr("burst_after"));
  }
}

TEST_P(Elastic, AJobThatHasStartedSpreadsToElasticNodesAfterBurstAfter) {
  // One instance runs from 0, and three from 700.
  EXPECT_EQ(metrics_under(bursting("a,0,1000,1000,4,4,patient,\n", kOneMixedCluster), GetParam()).makespan,
            1700);
}

TEST_P(Elastic, AJobThatNoFixedNodesHoldDoesNotWaitForThemUnlessItMayNeverBurst) {
  EXPECT_EQ(starts(bursting("a,0,50,50,2,4,patient,true\n"), GetParam()), "a@100");
  const Metrics metrics = metrics_under(
      bursting("a,0,900,900,1,4,,\nb,1,50,50,1,4,thrifty,\nwide,2,50,50,2,4,thrifty,true\n"), GetParam());
  EXPECT_EQ(metrics.makespan, 950);
  ASSERT_EQ(metrics.unschedulable.size(), 1);
  EXPECT_THAT(metrics.unschedulable[0].reason, HasSubstr("burst_after"));
}

TEST_P(Elastic, AGangBeginsWhenItsLastNodeIsUpAndStartsNoMoreNodesThanItNeeds) {
  const Case input = bursting("a,0,200,200,8,1,,true\n", kOneMixedCluster);
  EXPECT_EQ(starts(input, GetParam()), "a@100");
  EXPECT_NEAR(metrics_under(input, GetParam()).elastic_nodes.node_hours * 3600, 300, 1e-6);
}

TEST_P(Elastic, TheCheapestGroupForTheWorkStarts) {
  const std::string groups =
      "clusters: [{name: c, nodes: [{name: big, min_count: 0, count: 2, cpu: 16, price: 7.2, boot_delay: 0},"
      " {name: small, min_count: 0, count: 8, cpu: 4, price: 3.6, boot_delay: 0}]}]";
  EXPECT_NEAR(metrics_under(bursting("a,0,1000,1000,1,4,,\n", groups), GetParam()).nodes.cost, 1, 1e-9);
  EXPECT_NEAR(metrics_under(bursting("a,0,1000,1000,4,4,,\n", groups), GetParam()).nodes.cost, 2, 1e-9);
}

TEST(Cost, IsDividedAmongTheQueuesByTheirUseOfEachGroup) {
  const Metrics metrics =
      metrics_under(bursting("a,0,1000,1000,1,3,x,\nb,0,1000,1000,1,1,y,\nc,10,500,500,1,1,y,\n"), "easy");
  ASSERT_EQ(metrics.queues.size(), 2);
  EXPECT_NEAR(metrics.queues[0].cost, 0.75, 1e-9);
  EXPECT_NEAR(metrics.queues[1].cost, 0.25 + 6.6, 1e-9);
  EXPECT_NEAR(metrics.clusters[0].cost, 6.6, 1e-9);
}

TEST(ElasticGroups, AreWrittenAsTheyWereReadAndCheckedAsTheyAreRead) {
  const auto with = [](const std::string& keys) {
    return parse_federation("clusters: [{name: c, nodes: [{cpu: 1, count: 2, " + keys + "}]}]", "f.yaml");
  };
  for (const Federation& federation :
       {parse_federation(kSiteAndCloud, ""), with("min_count: 1, idle_timeout: never")})
    EXPECT_TRUE(parse_federation(format_federation(federation), "") == federation);
  EXPECT_THAT(input_error([&] { with("min_count: 3"); }), HasSubstr("raise count"));
  EXPECT_THAT(input_error([&] { with("price: $3"); }), HasSubstr("without a currency"));
  EXPECT_THAT(input_error([&] { with("price: -1"); }), HasSubstr("not a price"));
  EXPECT_THAT(input_error([&] { with("idle_timeout: 5m"); }), HasSubstr("add a min_count"));
}

}  // namespace
}  // namespace fedsched
