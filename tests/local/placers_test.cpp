// These tests check a NodePool's accounting, and each placer's choices against scores worked out by hand.
#include <set>

#include "common/inference/scorer.hpp"
#include "local/placer.hpp"
#include "local/policies/kube.hpp"
#include "local/policies/learned.hpp"
#include "local/policies/ppo.hpp"
#include "local/policies/weighted.hpp"
#include "tests/support/builders.hpp"

namespace fedsched {
namespace {

/// A Bench runs one placer on some nodes, without an agent.
class Bench {
 public:
  Bench(const std::string& placer, const std::vector<Resources>& nodes, const Model& model = {})
      : nodes_(cluster("c", nodes)),
        monitor_(cluster("c", nodes)),
        placement_(nodes_, monitor_),
        placer_(
            find_part(place_registry(), "place", placer).make({1, 0, std::make_shared<const Model>(model)})) {
  }

  /// The node of each instance, in the order of the slots.
  std::vector<NodeId> place(const Resources& demand, std::int32_t instances = 1) {
    std::vector<NodeId> chosen;
    const Task wanted = task(demand);
    if (!placement_.begin(0, wanted, instances, nodes_.all())) return chosen;
    placer_->place(placement_);
    EXPECT_FALSE(placer_->fell_back());
    for (const Slot& slot : placement_.slots())
      chosen.insert(chosen.end(), static_cast<std::size_t>(slot.count), slot.node);
    return chosen;
  }

 private:
  NodePool nodes_;
  Monitor monitor_;
  PlacementContext placement_;
  std::unique_ptr<Placer> placer_;
};

TEST(NodePool, TracksEachGpuDeviceOnItsOwn) {
  NodePool nodes(cluster("c", {amount(8, 8, 2)}));
  nodes.reserve({0, 1, 0b01}, amount(0, 0, 0.6));
  EXPECT_EQ(nodes.tightest_devices(0, 300), 0b01) << "a fraction takes the fullest device that has room";
  EXPECT_EQ(nodes.tightest_devices(0, 1000), 0b10);
  nodes.reserve({0, 1, 0b10}, amount(0, 0, 0.5));
  EXPECT_EQ(nodes.idle(0).gpu, 900);
  EXPECT_EQ(nodes.room(0).gpu, 500) << "0.4 and 0.5 do not make 0.9";
  EXPECT_EQ(nodes.count_that_fit(0, amount(0, 0, 0.25), 99), 1 + 2);
  nodes.release({0, 1, 0b01}, amount(0, 0, 0.6));
  EXPECT_EQ(nodes.room(0).gpu, 1000);
}

TEST(NodePool, RefusesEveryOverCommitAndStaysAsItWas) {
  NodePool nodes(cluster("c", {amount(2, 2, 2)}));
  nodes.reserve({0, 1, 0b01}, amount(1, 1, 0.6));
  const std::vector<std::pair<Slot, Resources>> wrong = {{{0, 2, 0}, amount(1)},
                                                         {{0, 1, 0}, amount(0, 2)},
                                                         {{1, 1, 0}, amount(1)},
                                                         {{0, 1, 0b01}, amount(0, 0, 0.5)},
                                                         {{0, 1, 0b100}, amount(0, 0, 0.1)},
                                                         {{0, 1, 0}, amount(0, 0, 0.1)},
                                                         {{0, 1, 0b10}, amount(1)}};
  for (const auto& [slot, demand] : wrong) EXPECT_THROW(nodes.reserve(slot, demand), std::logic_error);
  EXPECT_EQ(nodes.idle(0), amount(1, 1, 1.4));
}

TEST(Kube, ScoresAsComputedByHand) {
  struct Row {
    const char* situation;
    Resources allocatable;
    Resources requested;
    int score;
  };
  const std::vector<Row> rows = {
      {"empty", amount(4, 8), {}, 100 + 100},
      {"half of both", amount(4, 8), amount(2, 4), 50 + 100},
      {"full", amount(4, 8), amount(4, 8), 0 + 100},
      {"only CPU, all of it", amount(4, 8), amount(4, 0), ((0 + 100) / 2) + 50},
      {"3/4 and 1/8: 25 and 87 free, 1 - 0.625/2 balanced", amount(4, 8), amount(3, 1), ((25 + 87) / 2) + 68},
      {"each term is floored before the mean: 66 and 83", amount(3, 6), amount(1, 1), ((66 + 83) / 2) + 91},
      {"GPUs are not scored", amount(4, 8, 4), amount(2, 4, 4), 50 + 100},
      {"a resource that the node lacks is left out", amount(4), amount(1), 75 + 100}};
  for (const Row& row : rows)
    EXPECT_EQ(kube_score(row.allocatable, row.requested), row.score) << row.situation;
}

TEST(Kube, SamplesFewerNodesOfLargerClusters) {
  EXPECT_EQ(kube_sample_size(99), 99);
  EXPECT_EQ(kube_sample_size(150), 100);     // 49% would be 73
  EXPECT_EQ(kube_sample_size(328), 157);     // 50 - 2 = 48%
  EXPECT_EQ(kube_sample_size(1000), 420);    // 50 - 8 = 42%
  EXPECT_EQ(kube_sample_size(10'000), 500);  // never under 5%
}

TEST(Kube, StopsAtItsSampleAndGoesOnFromThere) {
  std::vector<Resources> nodes(150, amount(4, 4));
  nodes[20] = amount(20, 20);
  nodes[70] = amount(32, 32);
  nodes[120] = amount(64, 64);
  Bench bench("kube", nodes);
  EXPECT_THAT(bench.place(amount(1, 1)), ElementsAre(70)) << "nodes 0 to 99";
  EXPECT_THAT(bench.place(amount(1, 1)), ElementsAre(120)) << "nodes 100 to 49";
  EXPECT_THAT(bench.place(amount(1, 1)), ElementsAre(120)) << "nodes 50 to 149";
  EXPECT_THAT(bench.place(amount(1, 1)), ElementsAre(20)) << "nodes 0 to 99 again: 1/20 full beats 2/32";
}

TEST(Kube, BreaksTiesAtRandom) {
  Bench bench("kube", std::vector(3, amount(4, 4)));
  std::set<NodeId> chosen;
  for (int i = 0; i < 30; ++i) chosen.insert(bench.place({}).at(0));
  EXPECT_THAT(chosen, ElementsAre(0, 1, 2));
}

TEST(Weighted, ScoresAsComputedByHand) {
  struct Row {
    const char* situation;
    Resources demand;
    Resources idle;
    Resources capacity;
    double score;
  };
  const std::vector<Row> rows = {
      {"an exact fill", amount(2, 4), amount(2, 4), amount(8, 16),
       (0.25 * (1 + 1 + 1)) + (0.15 * 0.5) + 0.10},
      {"a fifth of an empty node", amount(2, 2), amount(10, 10), amount(10, 10),
       (0.25 * (0.2 + 0.2 + 1)) + (0.15 * 0.25) + 0.10},
      {"ends at 80%, with demand (3, 4) against idle (8, 6)", amount(3, 4), amount(8, 6), amount(10, 10),
       (0.25 * ((3.0 / 8) + (4.0 / 6) + 1)) + 0.15 + (0.10 * 48 / 50)},
      {"a CPU task beside idle GPUs", amount(2, 2), amount(10, 10, 4), amount(10, 10, 4),
       (0.25 * (0.2 + 0.2 + 0)) + (0.15 * 0.25) + (0.10 * std::sqrt(2.0 / 3))}};
  for (const Row& row : rows) {
    EXPECT_NEAR(weighted_score(row.demand, row.idle, row.capacity).total(), row.score, 1e-12)
        << row.situation;
  }
}

TEST(Place, FirstFitFillsNodesInOrder) {
  EXPECT_THAT(Bench("first-fit", {amount(1), amount(4), amount(8)}).place(amount(2), 3),
              ElementsAre(1, 1, 2));
}

TEST(Place, BestFitLeavesTheLeastSummedFreeShare) {
  // Left free: 6/8 + 1/2, then 2/4 + 7/8, then 2/4 + 2/3.
  EXPECT_THAT(Bench("best-fit", {amount(8, 2), amount(4, 8), amount(4, 3)}).place(amount(2, 1), 3),
              ElementsAre(2, 2, 0));
}

TEST(Place, RoundRobinGoesOnFromItsLastNodeAndSkipsFullOnes) {
  Bench bench("round-robin", {amount(9), amount(1), amount(9)});
  EXPECT_THAT(bench.place(amount(1), 2), ElementsAre(0, 1));
  EXPECT_THAT(bench.place(amount(1), 3), ElementsAre(2, 2, 0));
  EXPECT_THAT(bench.place(amount(1)), ElementsAre(0));
}

TEST(Place, RandomSpreadsOverAllNodesWithRoom) {
  const std::vector<NodeId> chosen =
      Bench("random", {amount(900), amount(0.5), amount(900)}).place(amount(1), 600);
  EXPECT_NEAR(static_cast<double>(std::ranges::count(chosen, 0)), 300, 50);
  EXPECT_EQ(std::ranges::count(chosen, 1), 0);
}

TEST(Place, LearnedChoosesTheSameNodesInAnyOrder) {
  const std::vector<Resources> nodes = {amount(8, 8), amount(4, 16), amount(16, 12, 2), amount(6, 7, 1),
                                        amount(3, 5)};
  const Model model = random_model(kLearned, "place", kPlaceFeatures, 1);
  const std::vector<NodeId> forwards = Bench("learned", nodes, model).place(amount(2, 3), 6);
  std::vector<NodeId> backwards =
      Bench("learned", {nodes.rbegin(), nodes.rend()}, model).place(amount(2, 3), 6);
  for (NodeId& node : backwards) node = 4 - node;
  EXPECT_EQ(forwards.size(), 6);
  EXPECT_EQ(forwards, backwards);
}

TEST(Ppo, SeesTheDemandAndTheNodesUsedAndIdleShares) {
  NodePool nodes(cluster("c", {amount(8, 16, 4)}));
  nodes.reserve({0, 1, 0b1}, amount(2, 8, 1));
  const Monitor monitor(cluster("c", {amount(8, 16, 4)}));
  PlacementContext context(nodes, monitor);
  const Task wanted = task(amount(1, 4, 2));
  ASSERT_TRUE(context.begin(0, wanted, 1, std::vector<NodeId>{0}));
  EXPECT_THAT(ppo_features(context, 0), ElementsAre(0.125, 0.25, 0.5, 0.25, 0.5, 0.25, 0.75, 0.5, 0.75));

  const double weighted = weighted_score(wanted.demand, nodes.idle(0), nodes.capacity(0)).total();
  EXPECT_DOUBLE_EQ(ppo_score(context, 0, ScoreSource::kModel, ppo_learned_score(std::log(3.0))).score,
                   (0.7 * 0.75) + (0.3 * weighted));
  EXPECT_DOUBLE_EQ(ppo_score(context, 0, ScoreSource::kError, std::nullopt).score, weighted);
}

TEST(Ppo, BlendsSevenToThreeWithWeighted) {
  const std::vector<Resources> nodes = {amount(16, 16), amount(2, 2)};
  const auto actor = [](float weight_of_cpu_demand) {
    Network network{{{9, 1, std::vector<float>(9), {0}}}};
    network.layers[0].weights[0] = weight_of_cpu_demand;
    return Model{"ppo", {{kPpoNetwork, network}}, {}, "m"};
  };
  EXPECT_THAT(Bench("weighted", nodes).place(amount(1, 1)), ElementsAre(1));
  EXPECT_THAT(Bench("ppo", nodes, actor(0)).place(amount(1, 1)), ElementsAre(1)) << "an indifferent actor";
  EXPECT_THAT(Bench("ppo", nodes, actor(-5)).place(amount(1, 1)), ElementsAre(0))
      << "one that likes large nodes";
}

}  // namespace
}  // namespace fedsched
