#include "global/global_agent.hpp"

#include "common/inference/scorer.hpp"
#include "global/controllers/q_learning.hpp"
#include "global/policies/learned_features.hpp"
#include "global/policies/rlsk.hpp"
#include "tests/support/builders.hpp"

namespace fedsched {
namespace {

/// A global agent whose clusters are played by the test. Each has one node.
class GlobalHarness {
 public:
  GlobalHarness(std::unique_ptr<Router> router, const std::vector<Resources>& sizes,
                const std::string& order = "fifo")
      : sizes_(sizes),
        commands_(sizes.size()),
        agent_(hellos(sizes), std::move(router), part(order_registry(), order)) {}
  GlobalHarness(const std::string& route, const std::vector<Resources>& sizes,
                const std::string& order = "fifo")
      : GlobalHarness(part(route_registry(), route), sizes, order) {}

  GlobalAgent& agent() { return agent_; }
  void submit(const Task& only) { ASSERT_EQ(agent_.submit(job(next_id_++, {only})), std::nullopt); }

  /// Rounds until one does nothing, as "job>cluster" for a job sent and "job<cluster" for one recalled.
  std::string decide(double seconds = 0) {
    std::vector<std::string> actions;
    for (bool acted = true; acted;) {
      acted = false;
      for (const Dispatch& dispatch : agent_.decide(from_seconds(seconds))) {
        acted = true;
        ++commands_[dispatch.cluster];
        const auto* assign = std::get_if<Assign>(&dispatch.command);
        actions.push_back((assign != nullptr ? std::to_string(assign->job->id) + ">"
                                             : std::to_string(std::get<Recall>(dispatch.command).job) + "<") +
                          std::to_string(dispatch.cluster));
      }
    }
    EXPECT_FALSE(agent_.fell_back());
    return join(actions, " ");
  }

  /// The cluster has carried out all commands, and now uses this much.
  void report(ClusterId id, const Resources& used, Report news = {}) {
    news.acknowledged = commands_[id];
    news.summary.used = used;
    news.summary.free = {{.room = sizes_[id] - used, .wanted = news.summary.ready != Amounts()}};
    agent_.receive(id, news);
  }

 private:
  template <class Part>
  static std::unique_ptr<Part> part(const Registry<Part>& registry, const std::string& name) {
    return find_part(registry, "part", name).make({1, 0, {}});
  }

  static std::vector<Hello> hellos(const std::vector<Resources>& sizes) {
    std::vector<Hello> result;
    result.reserve(sizes.size());
    for (const Resources& size : sizes) result.push_back({"c", size, {{size}}});
    return result;
  }

  std::vector<Resources> sizes_;
  std::vector<std::uint64_t> commands_;
  GlobalAgent agent_;
  JobId next_id_ = 0;
};

Report with_ready(const Resources& ready) {
  Report report;
  report.summary.ready = to_amounts(ready);
  return report;
}

TEST(GlobalAgent, RefusesAJobThatNoClusterCanHoldAndSaysWhy) {
  GlobalHarness harness("least-load", {amount(8, 4), amount(2, 32, 1)});
  const auto reason = [&](std::vector<Task> tasks) {
    return harness.agent().submit(job(0, std::move(tasks))).value_or("");
  };
  EXPECT_THAT(reason({task(amount(16, 1))}),
              HasSubstr("needs cpu 16, memory 1Gi, and no node has more than cpu 8"));
  EXPECT_THAT(reason({task(amount(1, 1, 2))}), HasSubstr("no node has more than gpu 1"));
  EXPECT_THAT(reason({task(amount(8, 32))}), HasSubstr("no node has all of that at once"));
  EXPECT_THAT(reason({task(amount(8, 1)), task(amount(1, 32))}), HasSubstr("a job runs in one cluster"));
  EXPECT_FALSE(harness.agent().has_unfinished_jobs());
}

TEST(GlobalAgent, CountsWhatItHasSentUntilAReportIncludesIt) {
  GlobalHarness harness("first-fit", {amount(4)});
  for (int i = 0; i < 3; ++i) harness.submit(task(amount(2)));
  EXPECT_EQ(harness.decide(), "0>0 1>0");
  Report stale;  // sent before either job arrived
  stale.summary.free = {{.room = amount(4)}};
  harness.agent().receive(0, stale);
  EXPECT_EQ(harness.decide(), "");
  harness.report(0, amount(2));
  EXPECT_EQ(harness.decide(), "2>0");
}

TEST(GlobalAgent, FillsEveryRoomyNodeWithoutWaitingForAReport) {
  for (const auto& [nodes, sent] : {std::pair(1, "0>0"), std::pair(3, "0>0 1>0 2>0")}) {
    GlobalHarness harness("first-fit", {amount(100)});
    Report report;
    report.summary.free = {{.room = amount(4), .nodes = nodes}};
    harness.agent().receive(0, report);
    for (int i = 0; i < 5; ++i) harness.submit(task(amount(4)));
    EXPECT_EQ(harness.decide(), sent);
  }
}

class Scripted final : public Router {
 public:
  explicit Scripted(std::function<void(RoutingContext&)> script) : script_(std::move(script)) {}
  [[nodiscard]] Binding binding() const override { return Binding::kEarly; }
  void route(RoutingContext& context) override { script_(context); }

 private:
  std::function<void(RoutingContext&)> script_;
};

TEST(GlobalAgent, NeverLetsARouterHoldWorkWhileTheFederationIsIdle) {
  GlobalHarness harness(std::make_unique<Scripted>([](RoutingContext&) {}), {amount(2), amount(8)});
  harness.submit(task(amount(1)));
  harness.submit(task(amount(1)));
  EXPECT_EQ(harness.decide(), "0>1");
}

TEST(GlobalAgent, AJobThatWaitsForALaterTaskKeepsNoClusterBusy) {
  GlobalHarness harness(std::make_unique<Scripted>([](RoutingContext&) {}), {amount(2)});
  harness.submit(task(amount(1)));
  harness.submit(task(amount(1)));
  EXPECT_EQ(harness.decide(), "0>0");
  harness.report(0, {});
  EXPECT_EQ(harness.decide(), "1>0");
}

TEST(GlobalAgent, RoomForATaskThatIsNotSubmittedYetIsNoRoom) {
  GlobalHarness harness("first-fit", {amount(4), amount(4)});
  harness.report(0, amount(3));
  Task later = task(amount(1));
  later.not_before = 500 * kSecond;
  ASSERT_EQ(harness.agent().submit(job(0, {later, task(amount(4))})), std::nullopt);
  EXPECT_EQ(harness.decide(), "0>1");
}

TEST(GlobalAgent, NeverLetsARouterPickAClusterThatCannotHoldTheJob) {
  GlobalHarness harness(
      std::make_unique<Scripted>([](RoutingContext& context) { context.send(*context.turn().first(), 0); }),
      {amount(2), amount(8)});
  harness.submit(task(amount(4)));
  EXPECT_THROW(harness.decide(), std::logic_error);
}

std::unique_ptr<GlobalAgent> agent_of_two_clusters(std::unique_ptr<Controller> controller) {
  const Hello hello{"c", amount(4), {{amount(4)}}};
  return std::make_unique<GlobalAgent>(
      std::vector{hello, hello}, find_part(route_registry(), "route", "least-load").make({}),
      find_part(order_registry(), "order", "fifo").make({}), std::move(controller));
}

TEST(GlobalAgent, AJobThatIsLostAfterItsMigrationDoesNotMigrateAgain) {
  const auto agent =
      agent_of_two_clusters(make_q_controller(Settings::kPaper, [](const Observation& /*seen*/) {
        return static_cast<std::size_t>(Control::kMigrate);
      }));
  ASSERT_EQ(agent->submit(job(0, {task(amount(4), 2)})), std::nullopt);
  agent->decide(0);
  Report started = with_ready(amount(4));
  started.summary.used = amount(4);
  started.acknowledged = 1;
  started.started = {0};
  agent->receive(0, started);
  agent->decide(0);
  ASSERT_TRUE(std::holds_alternative<Evict>(agent->decide(kControlPeriod).at(0).command));
  agent->take_back(0);
  ASSERT_EQ(agent->decide(kControlPeriod).at(0).cluster, 1);
  agent->receive(1, started);
  agent->take_back(0);
  EXPECT_EQ(agent->counts()[Count::kMigrated], 1);
}

TEST(GlobalAgent, AnAdoptedJobKeepsItsQueueThoughItsNodesAreGone) {
  const auto agent = agent_of_two_clusters(nullptr);
  Job wide = *job(0, {task(amount(8))});
  wide.queue = "team";
  const JobPtr shared = std::make_shared<const Job>(wide);
  agent->adopt(shared, {}, std::array{GlobalAgent::Adopted{{shared}, 0}});
  const RoutedJob& adopted = *agent->view(0).queued().begin()->second;
  EXPECT_EQ(agent->ledger().spec(adopted.queue).name, "team");
}

TEST(Route, RoundRobinSkipsClustersThatAreTooSmall) {
  GlobalHarness harness("round-robin", {amount(8), amount(2), amount(8)});
  for (const double cores : {1, 4, 1, 1}) harness.submit(task(amount(cores)));
  EXPECT_EQ(harness.decide(), "0>0 1>2 2>0 3>1");
}

TEST(Route, RandomUsesEveryEligibleClusterAndNoOther) {
  GlobalHarness harness("random", {amount(8), amount(2), amount(8)});
  for (int i = 0; i < 40; ++i) harness.submit(task(amount(4)));
  EXPECT_THAT(harness.decide(), AllOf(HasSubstr(">0"), HasSubstr(">2"), Not(HasSubstr(">1"))));
}

TEST(Route, LeastLoadComparesDominantSharesOfRunningPlusReadyDemand) {
  GlobalHarness harness("least-load", {amount(10, 10), amount(10, 10), amount(20, 20)});
  harness.report(0, amount(1, 7));                            // 0.7, by memory
  harness.report(1, amount(3, 1), with_ready(amount(5, 1)));  // 0.3 + 0.5
  harness.report(2, amount(12, 12));                          // 0.6, and 0.75 with the first job
  harness.submit(task(amount(1, 1), 3));
  harness.submit(task(amount(1, 1)));
  EXPECT_EQ(harness.decide(), "0>2 1>0");
}

TEST(Route, LeastWorkTakesTheLargestJobFirstAndCountsItAgainstCapacity) {
  GlobalHarness harness("least-work", {amount(1), amount(2)});
  for (const double seconds : {10, 60, 30}) harness.submit(task(amount(1), 1, seconds));
  // 60: 60/1 or 60/2. 30: 30/1 or 90/2. 10: 40/1 or 70/2.
  EXPECT_EQ(harness.decide(), "1>1 2>0 0>1");
}

TEST(Route, LateNeedsANodeWithRoomThatNoWaitingWorkNeeds) {
  GlobalHarness harness("late", {amount(10), amount(10)});
  harness.report(0, amount(2), with_ready(amount(8)));  // room, but a load of 1
  harness.report(1, amount(7));                         // a load of 0.7, but room for only 3
  harness.submit(task(amount(4), 3));
  EXPECT_EQ(harness.decide(), "");
  harness.submit(task(amount(3), 3));
  EXPECT_EQ(harness.decide(), "1>1") << "a job that does not fit blocks no other";
  harness.report(0, amount(5));
  Report started;
  started.started = {1};
  harness.report(1, amount(4), started);
  EXPECT_EQ(harness.decide(), "0>1");
}

TEST(Route, LateTriesHeldJobsInTheOrdersSense) {
  for (const auto& [order, expected] : {std::pair{"fifo", "0>0"}, {"shortest", "1>0"}, {"longest", "2>0"}}) {
    GlobalHarness harness("late", {amount(1)}, order);
    harness.submit(task(amount(1), 9, 20));
    harness.submit(task(amount(1), 1, 10));
    harness.submit(task(amount(1), 1, 30));
    EXPECT_EQ(harness.decide(), expected) << order;
  }
}

TEST(Route, RayFollowsTheHybridRule) {
  struct Row {
    const char* situation;
    std::vector<Resources> used;
    const char* expected;
  };
  const std::vector<Row> rows = {
      {"below half counts as empty, and the submitter wins the tie", {amount(4, 4), {}, {}}, "0>0"},
      {"from half on, the lowest wins", {amount(5, 0), amount(7, 0), amount(4, 4)}, "0>2"},
      {"the score is the highest resource's", {amount(0, 8), amount(6, 6), amount(7, 0)}, "0>1"},
      {"room now comes before a lower score", {amount(8, 0), amount(8, 0), amount(0, 9)}, "0>2"},
      {"without room anywhere, it queues at the lowest", {amount(10, 0), amount(8, 0), amount(9, 0)}, "0>1"}};
  for (const Row& row : rows) {
    GlobalHarness harness("ray", std::vector(3, amount(10, 10)));
    for (ClusterId id = 0; id < 3; ++id) harness.report(id, row.used[id]);
    harness.submit(task(amount(3)));
    EXPECT_EQ(harness.decide(), row.expected) << row.situation;
  }
}

TEST(Route, RayDrawsAmongTheBestFifth) {
  GlobalHarness harness("ray", std::vector(10, amount(100)));
  for (ClusterId id = 0; id < 10; ++id) harness.report(id, amount(90 - id));
  std::set<char> targets;
  for (int i = 0; i < 30; ++i) {
    harness.submit(task({}));
    targets.insert(harness.decide().back());
  }
  EXPECT_THAT(targets, ElementsAre('8', '9'));
}

TEST(Route, RaySpillsTheHeadOfAShapeAndItBlocksOnlyThatShape) {
  GlobalHarness harness("ray", {amount(10), amount(10)});
  harness.report(0, amount(10));
  harness.report(1, amount(10));
  for (const double cores : {8, 2, 2}) harness.submit(task(amount(cores)));
  EXPECT_EQ(harness.decide(), "0>0 1>0 2>0");
  harness.report(0, amount(10));
  harness.report(1, amount(8));
  EXPECT_EQ(harness.decide(), "1<0") << "one room draws one job";
  Report confirmation;
  confirmation.returned = {1};
  harness.report(0, amount(10), confirmation);
  EXPECT_EQ(harness.decide(), "1>1");
}

TEST(Route, ReorderingClustersOnlyReordersTheScoresOfLearned) {
  const auto scores = [](const std::vector<Resources>& sizes) {
    std::vector<float> rows;
    GlobalHarness harness(std::make_unique<Scripted>([&](RoutingContext& context) {
                            if (context.turn().empty()) return;
                            PairFeatures features;
                            features.observe(context, 50);
                            features.describe(*context.turn().first(), kRouteFeatures.first_width, rows);
                          }),
                          sizes);
    for (ClusterId id = 0; id < sizes.size(); ++id) harness.report(id, amount(1, 3));
    harness.submit(task(amount(2, 1), 7, 50));
    harness.decide();
    Scorer scorer(random_model(kLearned, "route", kRouteFeatures.first_width, 1), kRouteFeatures.first,
                  kRouteFeatures.first_width);
    const std::span<const float> values = scorer.score(rows);
    return std::vector(values.begin(), values.end());
  };
  const std::vector<float> abc = scores({amount(4, 8), amount(16, 4), amount(2, 30)});
  EXPECT_NE(abc.at(0), abc.at(1));
  EXPECT_THAT(scores({amount(2, 30), amount(4, 8), amount(16, 4)}), ElementsAre(abc[2], abc[0], abc[1]));
}

TEST(Route, AJobThatLearnedHasQueuedMovesToAClusterThatCanStartIt) {
  // This model likes every pair, and open clusters most.
  Network network{{{kRouteFeatures.first_width, 1, std::vector<float>(kRouteFeatures.first_width), {1}}}};
  network.layers[0].weights[0] = 1;
  const auto model = std::make_shared<const Model>(Model{kLearned, {{"route", network}}, {}, "m"});
  GlobalHarness harness(find_part(route_registry(), "route", kLearned).make({1, 2, model}),
                        {amount(4), amount(4)});
  harness.report(0, amount(4));
  harness.report(1, amount(4));
  harness.submit(task(amount(2)));
  EXPECT_EQ(harness.decide(), "0>0");
  harness.report(0, amount(4));
  harness.report(1, amount(1));
  EXPECT_EQ(harness.decide(), "0<0");
  Report confirmation;
  confirmation.returned = {0};
  harness.report(0, amount(4), confirmation);
  EXPECT_EQ(harness.decide(), "0>1");
}

TEST(Route, RlskSeesUtilisationsAndTheJobAndCannotDelayAnIdleFederation) {
  std::vector<RlskQuestion> asked;
  GlobalHarness harness(make_rlsk_router(Settings::kPaper,
                                         [&](const RlskQuestion& question) -> std::size_t {
                                           asked.push_back(question);
                                           return asked.size() == 2 ? 2 : 1;
                                         }),
                        {amount(2, 8), amount(6, 8)});
  harness.submit(task(amount(4), 1, 3600));
  EXPECT_EQ(harness.decide(), "0>1");
  EXPECT_THAT(asked[0].allowed, ElementsAre(false, true, false));
  EXPECT_THAT(asked[0].state,
              ElementsAre(0, 0, 0, 0, 0, 0, 1, 0, 0, 1));  // a mean cluster's CPU, for an hour

  harness.report(1, amount(3, 2));
  harness.submit(task(amount(1)));
  EXPECT_EQ(harness.decide(5), "");
  EXPECT_THAT(asked[1].allowed, ElementsAre(true, true, true));
  EXPECT_THAT(std::vector(asked[1].state.begin(), asked[1].state.begin() + 6),
              ElementsAre(0, 0, 0, 0.5, 0.25, 0));
  EXPECT_EQ(harness.agent().wake_time(), 15 * kSecond);
  EXPECT_EQ(harness.decide(14), "");
  EXPECT_EQ(harness.decide(15), "1>1");
}

TEST(Route, RlskRefusesAModelOfAnotherFederationByName) {
  const auto model = std::make_shared<const Model>(random_model("rlsk", kRlskNetwork, rlsk_state_size(4), 5));
  EXPECT_THAT(input_error([&] { find_part(route_registry(), "route", "rlsk").make({1, 3, model}); }),
              HasSubstr("rlsk.model: this rlsk model was trained for 4 clusters, and the federation has 3"));
}

}  // namespace
}  // namespace fedsched
