// These tests cover the masks and rewards with which the published methods are revised.
#include <fmt/format.h>

#include "global/controllers/q_learning.hpp"
#include "local/policies/placement_judge.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/random_case.hpp"
#include "tests/support/scenario.hpp"

namespace fedsched {
namespace {

TEST(RlskMask, HoldsAJobWhileAllClustersAreFullOfWhatItWants) {
  const Case input = given("job,submit,duration,cpu,gpu\na,0,100,1,1\nb,0,50,1,1\ncpu,1,9,1,0\ngpu,2,9,1,1\n",
                           "clusters: [{name: x, nodes: &one [{cpu: 4, gpu: 1}]}, {name: y, nodes: *one}]");
  EXPECT_EQ(starts(input, "rlsk-mask/fifo/kube"), "a@0 b@0 cpu@1 gpu@50");
}

TEST(RlskMask, StartsTheLargeJobOfABatchFirstAndWhereItEndsSoonest) {
  const Case input = given("job,duration,instances,cpu\nsmall,10,8,1\nlarge,100,80,1\n",
                           "clusters: [{name: tiny, nodes: [{cpu: 1}]}, {name: big, nodes: [{cpu: 8}]}]");
  EXPECT_EQ(homes(input, "rlsk-mask/shortest/kube"), "small@tiny large@big");
  const Case one =
      given("job,duration,cpu\nsmall,10,1\nlarge,100,1\n", "clusters: [{name: x, nodes: [{cpu: 1}]}]");
  EXPECT_EQ(starts(one, "rlsk-mask/shortest/kube"), "small@100 large@0");
}

TEST(RlskPpo, RunsWithoutAModelOnAnyNumberOfClusters) {
  for (const int count : {1, 2, 9}) {
    std::string clusters = "clusters:\n";
    for (int i = 0; i < count; ++i)
      clusters += fmt::format("- {{name: c{}, nodes: [{{count: 2, cpu: 2}}]}}\n", i);
    EXPECT_EQ(starts(given("job,duration,cpu\na,5,1\n", clusters), "rlsk-ppo"), "a@0") << count;
  }
}

TEST(ControlMask, ForbidsParkingUnderABacklogAndWakingBesideIdleNodes) {
  const auto allowed = [](Settings settings, double cpu, double backlog) {
    std::vector<bool> seen;
    make_q_controller(settings, [&](const Observation& observation) {
      seen = observation.allowed;
      return std::size_t{0};
    })->act({.cpu = cpu, .backlog = backlog, .allowed = std::vector(kControlNames.size(), true)});
    return std::pair<bool, bool>(seen[static_cast<std::size_t>(Control::kScaleUp)],
                                 seen[static_cast<std::size_t>(Control::kScaleDown)]);
  };
  EXPECT_EQ(allowed(Settings::kRevised, 0.3, 0.1), std::pair(true, false));
  EXPECT_EQ(allowed(Settings::kRevised, 0.3, 0), std::pair(false, true));
  EXPECT_EQ(allowed(Settings::kRevised, 0.9, 0), std::pair(true, true));
  EXPECT_EQ(allowed(Settings::kPaper, 0.3, 0.1), std::pair(true, true));
}

TEST(DrsGreedy, KeepsNetworkBoundPodsApart) {
  const Case input = given("job,submit,duration,cpu,net_in\na,0,99,1,80M\nb,10,99,2,0\nc,20,99,1,80M\n",
                           "clusters: [{name: x, nodes: [{count: 2, cpu: 8, net_in: 100M}]}]");
  const auto nodes = [&](const char* policy) {
    std::map<JobId, NodeId> by_job;
    for (const auto& run : replay_log(input, parse_policy(policy), 1).runs) by_job[run.job] = run.node;
    return by_job;
  };
  EXPECT_EQ(nodes("kube").at(2), nodes("kube").at(0));
  EXPECT_NE(nodes("drs-greedy").at(2), nodes("drs-greedy").at(0));
}

TEST(PlacementJudge, RewardsAPlacementByWhatItDoesToTheTasksThatComeNext) {
  const auto reward = [](NodeId chosen, double next_cores) {
    const Cluster two = cluster("c", {amount(4), amount(2)});
    NodePool nodes(two);
    const Monitor monitor(two);
    PlacementContext context(nodes, monitor);
    const Task small = task(amount(2));
    EXPECT_TRUE(context.begin(0, small, 1, nodes.all()));
    PlacementJudge judge(1);
    judge.note_placement(context, chosen);
    EXPECT_THAT(judge.take_outcomes(), IsEmpty()) << "nothing has come of it yet";
    for (int i = 0; i < 32; ++i) judge.note_arrival(task(amount(next_cores)));
    return judge.take_outcomes().at(0).reward;
  };
  // Only tasks of four cores need the large node whole.
  EXPECT_LT(reward(0, 4), 0);
  EXPECT_EQ(reward(1, 4), -reward(0, 4));
  EXPECT_EQ(reward(0, 2), 0);
}

}  // namespace
}  // namespace fedsched
