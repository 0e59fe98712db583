// These tests check what the live agents charge, against sums worked out by hand.
#include "tests/live/live_agents.hpp"

namespace fedsched {
namespace {

class LiveUsage : public LiveAgents {
 protected:
  static constexpr const char* kPriced =
      "clusters: [{name: a, nodes: [{cpu: 4, gpu: 2, price: 7.2}]}, {name: b, nodes: [{cpu: 4, gpu: 2}]}]\n";
  /// The agents meet ten times a second.
  static constexpr double kSlack = 1;

  UsageTotals used(const UsageKey& key, Time from = 0, Time until = kNever) {
    return global->usage(now, from, until)[key];
  }
};

TEST_F(LiveUsage, EachInstanceIsChargedItsDemandAndItsShareOfTheNodesPrice) {
  start(kPriced);
  submit(
      "{queue: q, user: ada, allowed_clusters: a, tasks: [{name: x, duration: 50, instances: 2, cpu: 2},"
      " {duration: 10, after: x, gpu: 1}]}");
  submit("{queue: q, user: bo, allowed_clusters: a, tasks: [{duration: 5, cpu: 4, estimate: 100}]}");
  run_for(70);
  const UsageTotals ada = used({"q", "ada", "a"});
  EXPECT_NEAR(ada.spent.core_seconds, (2 * 2 * 50) + 10, 1e-3);
  EXPECT_NEAR(ada.spent.gpu_seconds, 10, 1e-3);
  EXPECT_NEAR(ada.spent.cost, 7.2 / 3600 * (50 + (10 / 2.0)), 1e-6)
      << "the whole node, and then half its GPUs";
  EXPECT_EQ(ada.lost.core_seconds, 0);
  EXPECT_EQ(ada.jobs, 1);
  EXPECT_NEAR(used({"q", "bo", "a"}).longest_wait, 60, kSlack);
  EXPECT_EQ(global->store().usage().waits().at("q"), (WaitCounts{1, 0, 0, 1}));
}

TEST_F(LiveUsage, AnAttemptThatStartsOverIsLostWorkAndItsJobCountsOnce) {
  start(kPriced);
  submit("{preferred_clusters: a, tasks: [{name: x, duration: 10}, {duration: 100, after: x}]}");
  run_for(30);
  global->set_mode("a", ClusterMode::kEvicted);
  run_for(120);
  const UsageTotals first = used({"default", "", "a"});
  const UsageTotals second = used({"default", "", "b"});
  EXPECT_NEAR(first.spent.core_seconds, 30, kSlack);
  EXPECT_EQ(first.lost.core_seconds, first.spent.core_seconds);
  EXPECT_NEAR(second.spent.core_seconds, 110, 1e-3);
  EXPECT_EQ(second.lost.core_seconds, 0);
  EXPECT_EQ(first.jobs + second.jobs, 1);
}

TEST_F(LiveUsage, OfAPreemptedJobOnlyTheStoppedRunIsLost) {
  start("clusters: [{name: a, nodes: [{cpu: 1}]}]\npreemption: {min_run_time: 0, grace_period: 0}");
  submit("{queue: low, preemptible: true, tasks: [{duration: 20, instances: 2}]}");
  run_for(25);
  submit("{priority: 1, tasks: [{duration: 1}]}");
  run_for(40);
  EXPECT_NEAR(used({"low", "", "a"}).spent.core_seconds, 45, kSlack);
  EXPECT_NEAR(used({"low", "", "a"}).lost.core_seconds, 5, kSlack);
}

TEST_F(LiveUsage, ASplitJobIsChargedInEachCluster) {
  start(kPriced);
  submit("{split: true, tasks: [{duration: 10, instances: 8}]}");
  run_for(15);
  EXPECT_NEAR(used({"default", "", "a"}).spent.core_seconds, 40, 1e-3);
  EXPECT_NEAR(used({"default", "", "b"}).spent.core_seconds, 40, 1e-3);
}

TEST_F(LiveUsage, RunningWorkCountsAsItGoesAndAPastHourStaysAsItWas) {
  now = kUsagePeriod - (101 * kSecond);
  start(kPriced);
  submit(
      "{allowed_clusters: a, tasks: [{name: x, duration: 30, instances: 4}, {duration: 900, cpu: 100m, "
      "after: x}]}");
  run_for(20);
  EXPECT_NEAR(used({"default", "", "a"}).spent.core_seconds, 80, kSlack);
  EXPECT_NEAR(used({"default", "", "a"}).spent.cost, 7.2 / 3600 * 20, 1e-3);
  run_for(210);
  EXPECT_NEAR(used({"default", "", "a"}).spent.core_seconds, 120 + 20, kSlack);
  EXPECT_GT(global->store().usage().counters().at({"default", "", "a"}).spent.core_seconds, 120 + 10);
  const double first_hour = used({"default", "", "a"}, 0, kUsagePeriod).spent.core_seconds;
  EXPECT_NEAR(first_hour, 120 + 7, kSlack);
  restart_global();
  run_for(710);
  EXPECT_EQ(used({"default", "", "a"}, 0, kUsagePeriod).spent.core_seconds, first_hour);
  EXPECT_NEAR(used({"default", "", "a"}).spent.core_seconds, 120 + 90, 1e-3);
}

TEST_F(LiveUsage, ARunningInstanceCostsWhatItsOwnNodeDoes) {
  start(
      "clusters: [{name: a, nodes: [{name: dear, cpu: 4, price: 360}, {name: cheap, cpu: 4, price: 3.6}]}]");
  submit("tasks: [{duration: 900, cpu: 4}]");
  submit("tasks: [{duration: 900, cpu: 4}]");
  run_for(100);
  EXPECT_NEAR(used({"default", "", "a"}).spent.cost, 10.1, 0.05);
}

TEST_F(LiveUsage, ADeadClustersWorkCountsUntilItWasLastHeardWhateverHappensAfter) {
  start(kPriced);
  submit("{allowed_clusters: a, tasks: [{duration: 5, instances: 3}, {duration: 900}]}");
  run_for(20);
  sites[0].cut = true;
  run_for(100);
  restart_global();
  run_for(100);
  global->set_rules(now, {{{"q"}}});
  EXPECT_NEAR(to_seconds(global->overview(now).clusters[0].silent_for), 200, kSlack);
  global->set_mode("a", ClusterMode::kEvicted);
  run_for(1);
  EXPECT_NEAR(used({"default", "", "a"}).spent.core_seconds, 15 + 20, kSlack);
  EXPECT_NEAR(used({"default", "", "a"}).lost.core_seconds, 15 + 20, kSlack);
}

TEST_F(LiveUsage, ARunIsDividedAmongItsHoursByTheGlobalAgentsClock) {
  now = kUsagePeriod - (31 * kSecond);
  start(kPriced);
  submit("{allowed_clusters: b, tasks: [{duration: 100}]}");
  run_for(110);
  EXPECT_NEAR(used({"default", "", "b"}, 0, kUsagePeriod).spent.core_seconds, 30, kSlack);
  EXPECT_NEAR(used({"default", "", "b"}, kUsagePeriod).spent.core_seconds, 70, kSlack);
}

TEST_F(LiveUsage, PruningKeepsUsageKeysIdsAndNewerJobs) {
  start(kPriced);
  const JobId running = submit("{allowed_clusters: b, tasks: [{duration: 900}]}");
  const JobId recent = submit("{allowed_clusters: a, tasks: [{duration: 20}]}");
  const char* const text = "{allowed_clusters: a, tasks: [{duration: 5}]}";
  const JobId old = submit(text, "key");
  run_for(30);
  JobId after = 0;
  EXPECT_EQ(global->prune(now - (20 * kSecond), after), 1);
  EXPECT_EQ(global->prune(now - (20 * kSecond), after), 0);
  EXPECT_EQ(after, 0);
  global->commit();
  restart_global();
  EXPECT_FALSE(global->find(old));
  EXPECT_EQ(where(running) + " " + where(recent), "running@b succeeded@a");
  EXPECT_NEAR(used({"default", "", "a"}).spent.core_seconds, 25, 1e-3);
  EXPECT_THROW(submit(text, "key"), Rejection) << "it must not run again";
  EXPECT_EQ(submit(text), old + 1);
}

TEST_F(LiveUsage, AQueuesPeaksAreKeptByTheMinute) {
  now = 600 * kSecond;
  start(kPriced);
  submit("{queue: q, tasks: [{duration: 10, instances: 3}]}");
  run_for(130);
  submit("{queue: q, tasks: [{duration: 10}]}");
  run_for(20);
  restart_global();
  std::vector<double> cores;
  for (const QueueSample& sample : global->queue_peaks().read("q", now, 180 * kSecond))
    cores.push_back(sample.cores);
  EXPECT_THAT(cores, ElementsAre(0, 3, 0, 1));
}

}  // namespace
}  // namespace fedsched
