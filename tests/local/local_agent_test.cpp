// These tests drive one LocalAgent by hand, and check what it starts and reports under each order.
#include "local/local_agent.hpp"

#include "policy/shipped_models.hpp"
#include "tests/support/builders.hpp"
#include "transport/codec/frontier_summary.hpp"

namespace fedsched {
namespace {

class LocalHarness {
 public:
  LocalHarness(const std::string& order, const std::vector<Resources>& nodes,
               std::unique_ptr<Placer> placer = nullptr)
      : agent(cluster("c", nodes),
              find_part(order_registry(), "order", order).make({0, 0, shipped_model("learned")}),
              placer ? std::move(placer) : find_part(place_registry(), "place", "first-fit").make({})) {}

  ~LocalHarness() { EXPECT_FALSE(report().fell_back); }

  void assign(std::vector<Task> tasks) { agent.receive(now_, Assign{job(next_id_++, std::move(tasks))}); }

  /// What starts, as "job.task" with "xN" for several instances.
  std::string decide(double seconds = 0) {
    now_ = std::max(now_, from_seconds(seconds));
    decision = agent.decide(now_);
    std::vector<std::string> started;
    for (const LaunchId id : decision.launches) {
      const Launch& launch = agent.launch(id);
      std::int32_t count = 0;
      for (const Slot& slot : launch.slots) count += slot.count;
      started.push_back(std::to_string(launch.job) + "." + std::to_string(launch.task) +
                        (count > 1 ? "x" + std::to_string(count) : ""));
      running_.push_back(id);
    }
    return join(started, " ");
  }

  /// Ends the oldest launch and decides.
  std::string finish_one() {
    agent.finish(now_, running_.front());
    running_.erase(running_.begin());
    return decide();
  }

  Report report() {
    Report result;
    agent.report(now_, result);
    return result;
  }

  LocalAgent agent;
  LocalDecision decision;

 private:
  Time now_ = 0;
  JobId next_id_ = 0;
  std::vector<LaunchId> running_;
};

bool shows_room(const Summary& summary, const Resources& demand) {
  return std::ranges::any_of(summary.free,
                             [&](const RoomGroup& group) { return demand.fits_in(group.room); });
}

TEST(LocalAgent, ATaskWaitsForEveryInstanceOfEveryParent) {
  LocalHarness harness("fifo", {amount(2)});
  harness.assign({task(amount(1), 1, 10, {1, 2}), task(amount(1), 3), task(amount(0))});
  EXPECT_EQ(harness.decide(), "0.1x2 0.2");
  EXPECT_EQ(harness.finish_one(), "0.1");
  EXPECT_EQ(harness.finish_one(), "");
  EXPECT_EQ(harness.finish_one(), "0.0");
  EXPECT_THAT(harness.report().finished, IsEmpty());
  harness.finish_one();
  EXPECT_THAT(harness.report().finished, ElementsAre(0));
}

TEST(LocalAgent, ATaskSubmittedAfterItsJobWaitsForItsOwnTime) {
  LocalHarness harness("fifo", {amount(2)});
  Task later = task(amount(1));
  later.not_before = 30 * kSecond;
  harness.assign({later, task(amount(1))});
  EXPECT_EQ(harness.decide(), "0.1");
  EXPECT_EQ(harness.agent.wake_time(), 30 * kSecond);
  EXPECT_EQ(harness.decide(30), "0.0");
}

TEST(LocalAgent, GivesBackOnlyAJobThatHasNotStarted) {
  LocalHarness harness("fifo", {amount(1)});
  harness.assign({task(amount(1), 2)});
  harness.assign({task(amount(1), 5)});
  harness.decide();
  for (const JobId id : {0U, 1U, 99U}) harness.agent.receive(0, Recall{id});
  const Report report = harness.report();
  EXPECT_THAT(report.returned, ElementsAre(1));
  EXPECT_THAT(report.started, ElementsAre(0));
  EXPECT_EQ(report.acknowledged, 5);
  EXPECT_EQ(report.summary.ready_instances, 1);
}

TEST(LocalAgent, ItsSummaryTellsANodeWithRoomFromTotalsThatWouldFit) {
  LocalHarness harness("fifo", {amount(4, 4), amount(4, 4)});
  harness.assign({task(amount(3, 1)), task(amount(1, 3.5))});
  harness.decide();
  const Summary summary = harness.report().summary;
  EXPECT_EQ(summary.used, amount(4, 4.5));
  EXPECT_TRUE(shows_room(summary, amount(1, 3)));
  EXPECT_TRUE(shows_room(summary, amount(3, 0.5)));
  EXPECT_FALSE(shows_room(summary, amount(2, 2)));
}

TEST(LocalAgent, ItsSummaryStaysBoundedHoweverVariedTheRoomsAndNeverShowsTooMuch) {
  constexpr std::int32_t kNodes = 500;
  LocalHarness harness("fifo", std::vector(kNodes, amount(1000, 1000)));
  // Node i is left with i cores, and with memory that falls as those grow in one half of the nodes.
  const auto room_of = [](int i) { return amount(i, i % 2 == 0 ? 499 - i : 1); };
  for (int i = 0; i < kNodes; ++i) harness.assign({task(amount(1000, 1000) - room_of(i))});
  harness.decide();
  const Summary summary = harness.report().summary;
  EXPECT_LE(summary.free.size(), kMaxSummaryRooms);
  for (const Resources& demand :
       {amount(0), amount(100, 1), amount(450), amount(10, 400), amount(200, 200)}) {
    std::int32_t shown = 0;
    for (const RoomGroup& group : summary.free) shown += demand.fits_in(group.room) ? group.nodes : 0;
    std::int32_t real = 0;
    for (int i = 0; i < kNodes; ++i) real += demand.fits_in(room_of(i)) ? 1 : 0;
    EXPECT_THAT(shown, AllOf(testing::Le(real), testing::Gt(real / 2))) << describe(demand);
  }
}

TEST(LocalAgent, WorkLeftFollowsTheEstimatesAndAnOverrunDoublesIts) {
  LocalHarness harness("fifo", {amount(3)});
  harness.assign({task(amount(1), 1, 100), task(amount(2), 1, 10), task(amount(1), 4, 5, {0})});
  const auto core_seconds_at = [&](double seconds) {
    harness.decide(seconds);
    return harness.report().summary.running_work[0] / kCore;
  };
  EXPECT_DOUBLE_EQ(core_seconds_at(0), 100 + (2 * 10));
  EXPECT_DOUBLE_EQ(harness.report().summary.unstarted_work[0] / kCore, 4 * 5);
  EXPECT_DOUBLE_EQ(core_seconds_at(4), 96 + (2 * 6));
  EXPECT_DOUBLE_EQ(core_seconds_at(50), 50 + (2 * 30));
  EXPECT_EQ(harness.finish_one(), "0.2");  // long before its estimate
  EXPECT_DOUBLE_EQ(core_seconds_at(51), 4 + (2 * 29));
}

TEST(Order, FifoGoesByReadinessAndNeverBlocksOnATaskThatDoesNotFit) {
  LocalHarness harness("fifo", {amount(4)});
  harness.assign({task(amount(3)), task(amount(3), 1, 10, {0})});
  harness.assign({task(amount(3))});
  harness.assign({task(amount(1))});
  EXPECT_EQ(harness.decide(), "0.0 2.0");
  EXPECT_EQ(harness.finish_one(), "1.0");
}

TEST(Order, ShortestCountsOnlyUnstartedWorkAsADominantShare) {
  LocalHarness harness("shortest", {amount(1, 10)});
  harness.assign({task(amount(1), 3, 10)});
  EXPECT_EQ(harness.decide(), "0.0");
  harness.assign({task(amount(0.6, 10), 1, 25)});  // 25 by memory, though 15 by CPU
  harness.assign({task(amount(1), 1, 22)});
  EXPECT_EQ(harness.finish_one(), "0.0") << "20 is left of its 30";
  EXPECT_EQ(harness.finish_one(), "0.0");
  EXPECT_EQ(harness.finish_one(), "2.0");
}

TEST(Order, LongestLooksAlongThePathToTheJobsEnd) {
  LocalHarness harness("longest", {amount(9)});
  harness.assign({task(amount(1), 1, 30), task(amount(1), 1, 5), task(amount(1), 1, 40, {1})});
  harness.assign({task(amount(1), 1, 35)});
  EXPECT_EQ(harness.decide(), "0.1 1.0 0.0");
}

TEST(Order, TetrisTradesAlignmentAgainstWorkLeft) {
  const auto tetris = find_part(order_registry(), "order", "tetris").make({});
  const Amounts idle{{0.8, 0.2, 0}};
  const auto choose = [&](double aligned_work) {  // alignments 0.16 and 0.34, so 0.64 and 1.36 of their mean
    return tetris->choose(
        std::vector<OrderCandidate>{{{10, 0, {{0.1, 0.4, 0}}}}, {{aligned_work, 0, {{0.4, 0.1, 0}}}}}, idle);
  };
  EXPECT_EQ(choose(20), 1) << "0.64 - 10/15 is less than 1.36 - 20/15";
  EXPECT_EQ(choose(30), 0) << "0.64 - 10/20 is more than 1.36 - 30/20";
}

TEST(Order, LearnedTakesAFinishedInstancesRunTimeAsTheEstimateForTheRest) {
  LocalHarness harness("learned", {amount(1)});
  harness.assign({task(amount(1), 5, 100)});
  harness.decide();
  EXPECT_DOUBLE_EQ(harness.report().summary.unstarted_work[0] / kCore, 4 * 100);
  harness.decide(7);
  harness.finish_one();
  EXPECT_DOUBLE_EQ(harness.report().summary.unstarted_work[0] / kCore, 3 * 7);
  EXPECT_DOUBLE_EQ(harness.report().summary.running_work[0] / kCore, 7);
}

TEST(Order, LearnedRunsOneInstanceOfABulkyTaskAheadOfEverything) {
  LocalHarness harness("learned", {amount(3)});
  harness.agent.receive(0, BacklogForecast{1e6, false});
  harness.assign({task(amount(1), 5)});
  harness.assign({task(amount(1), 1000, 100)});
  EXPECT_EQ(harness.decide(), "1.0 0.0x2");
  EXPECT_EQ(harness.finish_one(), "0.0") << "only one";
}

TEST(Order, LearnedReservesTheNodeThatEmptiesFirstForAWideTask) {
  LocalHarness harness("learned", {amount(8), amount(8)});
  harness.assign({task(amount(7), 1, 100)});
  harness.decide();
  harness.assign({task(amount(4), 1, 10)});
  harness.decide();
  harness.assign({task(amount(8), 1, 1000)});
  EXPECT_EQ(harness.decide(), "");
  EXPECT_THAT(harness.report().summary.reservations,
              ElementsAre(PlannedStart{2, 10 * kSecond, 0, job(2, {})->name}));
  harness.assign({task(amount(1), 30, 500)});
  EXPECT_EQ(harness.decide(), "3.0") << "the other node is still in use";
  harness.assign({task(amount(1), 3, 10)});
  EXPECT_EQ(harness.decide(), "4.0x3") << "they end in time";
}

TEST(Order, ARecalledJobGivesUpItsReservedNode) {
  LocalHarness harness("learned", {amount(8)});
  harness.assign({task(amount(4))});
  harness.decide();
  harness.assign({task(amount(8))});
  harness.decide();
  harness.assign({task(amount(1), 1, 1000)});
  EXPECT_EQ(harness.decide(), "");
  harness.agent.receive(0, Recall{1});
  EXPECT_EQ(harness.decide(), "2.0");
}

TEST(TaskQueue, ABacklogThatSwingsDoesNotRankALongQueueEachTime) {
  struct Counting final : Order {
    explicit Counting(std::size_t& counter) : ranked(counter) {}
    [[nodiscard]] double rank(const OrderFacts& /*facts*/) const override {
      return static_cast<double>(++ranked);
    }
    [[nodiscard]] Reranking reranking() const override { return Reranking::kWithBacklog; }
    std::size_t& ranked;
  };
  std::size_t ranked = 0;
  const NodePool nodes(cluster("c", {amount(1)}));
  TaskQueue queue(nodes, amount(1), std::make_unique<Counting>(ranked));
  for (JobId id = 0; id < 1000; ++id) queue.add(0, {job(id, {task(amount(1))})});
  ranked = 0;
  for (int swing = 0; swing < 1000; ++swing) queue.set_backlog(1 + (swing % 2), {});
  EXPECT_THAT(ranked, AllOf(testing::Gt(10'000), testing::Lt(40'000)));
}

TEST(LocalAgent, ItsSummaryTranslatesForAnOlderAgentAndBack) {
  LocalHarness harness("fifo", {amount(8, 2), amount(8, 16), amount(5, 9), amount(4, 8)});
  Summary summary = harness.report().summary;
  add_frontiers(harness.agent.hello(), summary);
  EXPECT_THAT(summary.rooms.rooms, ElementsAre(amount(8, 16)));
  EXPECT_EQ(summary.bulk_free, amount(21, 25));
  const std::vector<RoomGroup> reported = summary.free;
  add_room_groups(harness.agent.hello(), summary);
  EXPECT_EQ(summary.free.size(), reported.size());
  for (const RoomGroup& group : reported) EXPECT_TRUE(shows_room(summary, group.room));
}

/// Takes the candidate with the highest remote score, or else the first.
class RemotePlacer final : public Placer {
 public:
  void place(PlacementContext& context) override { context.take(context.candidates().front()); }
  std::optional<ScoreQuery> ask(const PlacementContext& /*context*/) override {
    return ScoreQuery{{1, 2}, kSecond};
  }
  void place_answered(PlacementContext& context, std::span<const float> scores) override {
    context.take(
        context.candidates()[static_cast<std::size_t>(std::ranges::max_element(scores) - scores.begin())]);
  }
};

class RemoteScores : public testing::Test {
 protected:
  void SetUp() override {
    harness.assign({task(amount(1))});
    ASSERT_EQ(harness.decide(), "");
    request = harness.decision.request.value_or(ScoreRequest());
    ASSERT_EQ(request.query.timeout, kSecond);
  }

  NodeId chosen_node() { return harness.agent.launch(harness.decision.launches.at(0)).slots.at(0).node; }

  LocalHarness harness{"fifo", {amount(4), amount(4)}, std::make_unique<RemotePlacer>()};
  ScoreRequest request;
};

TEST_F(RemoteScores, TheAnswerComesBackAsAnEvent) {
  harness.agent.answer(request.id + 1, {9, 0});
  EXPECT_EQ(harness.decide(0.1), "") << "that was an answer to something else";
  harness.agent.answer(request.id, {0, 9});
  EXPECT_EQ(harness.decide(0.2), "0.0");
  EXPECT_EQ(chosen_node(), 1);
}

TEST_F(RemoteScores, SchedulingGoesOnAtTheDeadline) {
  EXPECT_EQ(harness.agent.wake_time(), kSecond);
  EXPECT_EQ(harness.decide(1), "0.0");
  EXPECT_EQ(chosen_node(), 0);
}

TEST_F(RemoteScores, AJobCanBeRecalledMeanwhile) {
  harness.agent.receive(0, Recall{0});
  harness.agent.answer(request.id, {0, 9});
  EXPECT_EQ(harness.decide(2), "");
  EXPECT_THAT(harness.report().returned, ElementsAre(0));
}

TEST(LocalAgent, KeepsTheRoomOfAnAbandonedAttemptWhenTheJobsNextAttemptLeaves) {
  LocalHarness harness("fifo", {amount(1)});
  harness.assign({task(amount(1))});
  ASSERT_EQ(harness.decide(), "0.0");
  harness.agent.abandon(0, 0);
  harness.agent.receive(0, Assign{job(0, {task(amount(1))})});
  harness.agent.receive(0, Evict{0});
  harness.assign({task(amount(1))});
  EXPECT_EQ(harness.decide(), "");
  EXPECT_EQ(harness.finish_one(), "1.0");
}

}  // namespace
}  // namespace fedsched
