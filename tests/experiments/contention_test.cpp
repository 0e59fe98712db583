// Network and disk, and the monitor that shows them.
#include "common/parse/federation_file.hpp"
#include "experiments/replay/replay.hpp"
#include "experiments/replay/trial.hpp"
#include "local/policies/drs.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/random_case.hpp"
#include "traces/formats/native.hpp"

namespace fedsched {
namespace {

Federation nodes(const std::string& group) {
  return parse_federation("clusters: [{name: c, nodes: [" + group + "]}]", "f");
}

constexpr const char* kNode = "{cpu: 4, memory: 4Gi, net_in: 100M, disk_write: 100M/s}";

/// In seconds, by job.
std::vector<double> ends(const Case& input) {
  std::vector<double> result(input.workload.jobs.size());
  for (const fedsched::Run& run : replay_log(input, parse_policy("first-fit"), 1).runs)
    result[run.job] = to_seconds(run.end);
  return result;
}

TEST(Contention, SlowsOnlyThoseThatWantAnOversubscribedRateAndOnlyWhileItIs) {
  // a and b run at half speed until a is through at 20 s; b then has 20 s left at full speed.
  EXPECT_THAT(
      ends(case_of("job,duration,cpu,net_in,disk_write\na,10,1,100M,\nb,30,1,100M,\nc,7,1,,90M\nd,5,1,,\n",
                   nodes(kNode))),
      ElementsAre(20, 40, 7, 5));
}

TEST(Contention, SlowsWhatAlreadyRunsAndGoesByTheScarcestRate) {
  // From 5 s, a's network is wanted 1.5 times and its disk 4 times over.
  EXPECT_THAT(ends(case_of("job,submit,duration,instances,cpu,net_in,disk_write\na,0,10,1,1,50M,100M\nb,5,"
                           "100,3,1,,100M\nc,5,100,1,0,100M,\n",
                           nodes(kNode)))[0],
              25);
}

TEST(Contention, EachNodeHasItsOwnSpeedAndOneWithoutARateHasNoLimit) {
  const Case input = case_of("job,duration,instances,cpu,net_in\na,10,2,4,200M\n",
                             nodes(std::string(kNode) + ", {name: free, cpu: 4}"));
  const std::vector<fedsched::Run> runs = replay_log(input, parse_policy("first-fit"), 1).runs;
  ASSERT_EQ(runs.size(), 2);
  EXPECT_EQ(std::pair(runs[0].node, runs[0].end), std::pair(1U, 10 * kSecond));
  EXPECT_EQ(std::pair(runs[1].node, runs[1].end), std::pair(0U, 20 * kSecond));
}

TEST(Contention, UtilisationCountsOnlyWhatIsServed) {
  const Case input = case_of("job,duration,cpu,memory,net_in\na,10,4,2Gi,200M\n", nodes(kNode));
  const Metrics metrics = run_trial(input, parse_policy("first-fit"), 1, {}).metrics;
  EXPECT_DOUBLE_EQ(metrics.utilization[0], 0.5);
  // CPU at half speed, half of the memory, and all of one rate.
  EXPECT_DOUBLE_EQ(metrics.node_balance.value_or(NodeBalance()).utilization, (0.5 + 0.5 + 1) / 6);
}

TEST(Contention, ChangesNoDecisionWhereNoRateIsScarce) {
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    const Case input = random_case(seed, 20);
    TrialOptions sampled;
    sampled.node_balance = true;
    const Metrics metrics = run_trial(input, parse_policy("learned"), seed, sampled).metrics;
    EXPECT_FALSE(metrics.fell_back);
    EXPECT_EQ(metrics.mean_jct, run_trial(input, parse_policy("learned"), seed, {}).metrics.mean_jct);
  }
}

TEST(Rates, SurviveBeingWrittenAndNeedAUnit) {
  const Federation federation =
      nodes("{cpu: 4, net_out: 1Gi, idle_watts: 80.5, busy_watts: 200, boot_delay: 90s}");
  EXPECT_TRUE(parse_federation(format_federation(federation), "f") == federation);
  const Case input = case_of("job,duration,cpu,disk_read\na,1,1,40M\n", federation);
  const Scratch scratch;
  write_native(input.workload, scratch.path("w.csv"));
  EXPECT_TRUE(load_workload(scratch.path("w.csv")).jobs == input.workload.jobs);
  EXPECT_THAT(input_error([] { nodes("{cpu: 1, net_in: 100}"); }), HasSubstr("the unit is missing"));
  EXPECT_THAT(input_error([] { nodes("{cpu: 1, idle_watts: 9, busy_watts: 8}"); }),
              HasSubstr("below idle_watts"));
}

TEST(NodeBalance, IsAsComputedByHand) {
  const NodeBalance balance =
      UsageSums(std::vector<Usage>{{1, 0.5, 0, 0, 0, 0.6}, {0, 0.5, 0, 0, 0, 0.2}}).balance();
  EXPECT_DOUBLE_EQ(balance.utilization, (0.5 + 0.5 + 0.4) / 6);
  EXPECT_DOUBLE_EQ(balance.imbalance, (0.5 + 0.2) / 6);
}

TEST(Monitor, AveragesTheLastFiveWholeSeconds) {
  Monitor monitor(cluster("c", {amount(1)}));
  monitor.record(from_seconds(10.2), 0, {0.9});
  monitor.record(from_seconds(10.7), 0, {0.5});
  EXPECT_DOUBLE_EQ(monitor.mean(from_seconds(10.9), 0)[0], 0);
  EXPECT_DOUBLE_EQ(monitor.mean(12 * kSecond, 0)[0], 2 * 0.5 / 5);
  monitor.record(100 * kSecond, 0, {1});
  EXPECT_DOUBLE_EQ(monitor.mean(101 * kSecond, 0)[0], ((3 * 0.5) + 2) / 5);
  EXPECT_DOUBLE_EQ(monitor.mean(104 * kSecond, 0)[0], 1);
}

TEST(Drs, SeesTheMonitorAndTheDemandAndOnlyNodesWithRoomAreAllowed) {
  const Case input = case_of("job,submit,duration,cpu,net_in\na,0,99,3,50M\nb,20,9,2,25M\n",
                             nodes("{count: 2, cpu: 4, net_in: 100M}"));
  std::vector<Choice> seen;
  PolicyParts parts = parts_of(parse_policy("first-fit"), 1);
  parts.placer = [&](ClusterId, std::size_t) {
    return make_drs_placer([&](const PlacementContext&, const Choice& choice) {
      return seen.push_back(choice), seen.size() - 1;
    });
  };
  replay_in_process(make_replay_input(input, 1), parts, [](const ReplayLog&) {});
  ASSERT_EQ(seen.size(), 2);
  EXPECT_THAT(seen[1].state, ElementsAre(0.75, 0, 0.5, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0.5, 0, 0.25, 0, 0, 0));
  EXPECT_THAT(seen[1].allowed, ElementsAre(false, true));
}

TEST(Drs, RefusesAModelForAnotherNumberOfNodes) {
  const Policy policy = policy_with_random_models("drs", nodes("{count: 4, cpu: 1}"), 1);
  EXPECT_THAT(input_error([&] { policy.check(nodes("{count: 3, cpu: 1}")); }),
              HasSubstr("trained for clusters of 4 nodes, and the federation has one of 3"));
}

}  // namespace
}  // namespace fedsched
