// These tests change the rules and the clusters of a running federation, and restore its store.
#include <fmt/format.h>

#include "tests/live/live_agents.hpp"
#include "tests/live/reconfiguration.hpp"

namespace fedsched {
namespace {

class OperatorChange : public LiveAgents {
 protected:
  static constexpr const char* kSites =
      "clusters: [{name: a, nodes: [{cpu: 8}]}, {name: b, nodes: [{cpu: 4}]}]\n";

  static Rules rules_of(const std::string& text) {
    return read_global_settings(Document::parse(text, "f.yaml")).rules;
  }

  std::int64_t running(const std::string& queue) { return global->store().counts().at(queue)[1]; }

  static std::string rejection(const std::function<void()>& request) {
    try {
      request();
    } catch (const Rejection& problem) {
      return problem.what();
    }
    return {};
  }
};

TEST_F(OperatorChange, NewQuotasApplyToWaitingJobsAndStopNoneThatRun) {
  start(kSites + std::string("queues: [{name: q, quota: {cpu: 2}}]"));
  for (int i = 0; i < 12; ++i) submit("{queue: q, tasks: [{duration: 50}]}");
  run_for(5);
  EXPECT_EQ(running("q"), 2);
  global->set_rules(now, rules_of("queues: [{name: q, quota: {cpu: 5}}]"));
  run_for(5);
  EXPECT_EQ(running("q"), 5);
  global->set_rules(now, rules_of("queues: [{name: q, quota: {cpu: 1}}]"));
  run_for(5);
  EXPECT_EQ(running("q"), 5);
  run_for(50);
  EXPECT_EQ(running("q"), 1);
  global->set_rules(now, {});
  run_for(60);
  EXPECT_EQ(global->store().counts().at("q"), (JobCounts{0, 0, 12, 0, 0}));
  EXPECT_NEAR(global->usage(now, 0, kNever)[(UsageKey{"q", "", "a"})].lost.core_seconds, 0, 1e-9);
}

TEST_F(OperatorChange, NewWeightsDivideTheNextFreeRoom) {
  start(kSites + std::string("queues: [{name: x}, {name: y}]\nfair_share_half_life: 0"));
  for (int i = 0; i < 60; ++i)
    submit(fmt::format("{{queue: {}, tasks: [{{duration: {}}}]}}", "xy"[i % 2], 20 + (i % 7)));
  run_for(1);
  global->set_rules(now, rules_of("queues: [{name: x, weight: 3}, {name: y}]\nfair_share_half_life: 0"));
  run_for(30);
  EXPECT_EQ(running("x"), 9);
  EXPECT_EQ(running("y"), 3);
}

TEST_F(OperatorChange, RulesThatWouldStrandAWaitingJobAreRefusedWhole) {
  start(kSites + std::string("queues: [{name: q, quota: {cpu: 6}}]"));
  submit("{queue: q, tasks: [{duration: 50, cpu: 6}]}");
  const JobId waiting = submit("{queue: q, tasks: [{duration: 5, cpu: 6}]}");
  run_for(2);
  for (const char* const text :
       {"queues: [{name: q, quota: {cpu: 5}}]", "{queues: [{name: other}], strict_queues: true}",
        "queues: [{name: other, guarantee: {cpu: 7}}]"}) {
    EXPECT_THAT(rejection([&] { global->set_rules(now, rules_of(text)); }),
                HasSubstr("1 waiting job could never run"))
        << text;
    EXPECT_TRUE(global->rules() == options.rules);
  }
  run_for(60);
  EXPECT_EQ(where(waiting), "succeeded@a");
}

TEST_F(OperatorChange, AJobThatRunsAboveANewQuotaGoesOnButCannotStartAgain) {
  start(kSites);
  const JobId finishes = submit("{queue: q, allowed_clusters: b, tasks: [{duration: 20, cpu: 4}]}");
  const JobId evicted = submit("{queue: q, preferred_clusters: a, tasks: [{duration: 500, cpu: 4}]}");
  run_for(2);
  global->set_rules(now, rules_of("queues: [{name: q, quota: {cpu: 2}}]"));
  run_for(30);
  EXPECT_EQ(where(finishes) + " " + where(evicted), "succeeded@b running@a");
  global->set_mode("a", ClusterMode::kEvicted);
  run_for(3);
  EXPECT_THAT(where(evicted), testing::StartsWith("failed"));
  EXPECT_EQ(global->find(evicted).value_or(JobRecord()).starts, 1);
}

TEST_F(OperatorChange, AJobWhoseLargeTaskIsOverWaitsForItsPartOfALowerQuota) {
  start(kSites);
  submit("{queue: q, priority: 1, allowed_clusters: b, tasks: [{duration: 60, cpu: 4}]}");
  const JobId id = submit(
      "{queue: q, allowed_clusters: a, tasks: [{name: large, duration: 1, cpu: 8},"
      " {duration: 10, after: large, instances: 2, parallelism: 1}]}");
  run_for(5);
  options.rules = rules_of("queues: [{name: q, quota: {cpu: 4}}]");
  restart_global();
  run_for(30);
  EXPECT_EQ(global->find(id).value_or(JobRecord()).running, 0);
  run_for(50);
  EXPECT_EQ(where(id), "succeeded@a");
}

TEST_F(OperatorChange, JobsWaitForTheClusterThatReplacesTheOnlyOne) {
  start("clusters: [{name: old, nodes: [{cpu: 1}]}]");
  sites[0].cut = true;
  run_for(10);
  const JobId id = submit("tasks: [{duration: 1}]");
  EXPECT_THAT(global->remove_cluster(now, "old"), IsEmpty());
  run_for(2);
  EXPECT_EQ(reason(id), "the federation has no cluster");
  join(cluster("new", {amount(1)}));
  run_for(5);
  EXPECT_EQ(where(id), "succeeded@new");
}

TEST_F(OperatorChange, ASplitJobAndAControllerRestWhileThereIsNoCluster) {
  start("clusters: [{name: old, nodes: [{cpu: 1}]}]", "late/fifo/best-fit+threshold");
  const JobId id = submit("{split: true, tasks: [{duration: 5, instances: 2}]}");
  run_for(7);
  sites[0].cut = true;
  global->set_mode("old", ClusterMode::kEvicted);
  run_for(10);
  global->remove_cluster(now, "old");
  run_for(100);
  EXPECT_EQ(global->wake_time(), kNever);
  EXPECT_FALSE(global->can_forecast(now, id));
  join(cluster("new", {amount(1)}));
  run_for(10);
  EXPECT_EQ(where(id), "succeeded@old|new");
}

TEST_F(OperatorChange, ReloadedRulesOutlastARestartUntilTheFileIsWrittenAgain) {
  start(kSites);
  const Rules reloaded = rules_of("queues: [{name: q, weight: 2}]");
  global->set_rules(now, reloaded);
  run_for(1);
  restart_global();
  EXPECT_TRUE(global->rules() == reloaded);
  options.rules_written = now;
  restart_global();
  EXPECT_TRUE(global->rules() == options.rules);
}

TEST_F(OperatorChange, OnlyAClusterThatHasLeftAndHasNoJobsIsRemovedAndItMayComeBack) {
  start(kSites);
  const JobId moves = submit("{preferred_clusters: a, tasks: [{duration: 100, cpu: 4}]}");
  const JobId stays = submit("{allowed_clusters: b, tasks: [{duration: 30}]}");
  run_for(1);
  const auto remove = [&] { global->remove_cluster(now, "a"); };
  EXPECT_THAT(rejection(remove), HasSubstr("is connected"));
  sites[0].cut = true;
  run_for(10);
  const JobId too_large = submit("tasks: [{duration: 1, cpu: 8}]");
  EXPECT_THAT(rejection(remove), HasSubstr("still has 1 job"));
  global->set_mode("a", ClusterMode::kEvicted);
  run_for(1);
  EXPECT_THAT(global->remove_cluster(now, "a"), ElementsAre(too_large));
  run_for(1);
  restart_global();
  EXPECT_EQ(global->overview(now).clusters.size(), 1);
  EXPECT_THAT(global->store().find(too_large).value_or(JobRecord()).message,
              HasSubstr("cluster 'a' was removed"));
  EXPECT_THAT(rejection([&] { submit("tasks: [{duration: 1, cpu: 8}]"); }), HasSubstr("can never run"));
  run_for(130);
  EXPECT_EQ(where(moves) + " " + where(stays), "succeeded@b succeeded@b");

  sites[0].cut = false;
  run_for(5);
  const JobId again = submit("tasks: [{duration: 1, cpu: 8}]");
  run_for(3);
  EXPECT_EQ(where(again), "succeeded@a");
}

TEST_F(OperatorChange, APresumedUseOfAQuotaIsNoRightToIt) {
  start(kSites + std::string("queues: [{name: q, quota: {cpu: 3}}]"), "least-load");
  submit(
      "{queue: q, allowed_clusters: a, tasks: [{name: x, duration: 5, cpu: 2}, {duration: 50, cpu: 3, after: "
      "x}]}");
  run_for(1);
  sites[1].cut = true;
  const JobId other = submit("{queue: q, allowed_clusters: b, tasks: [{duration: 50}]}");
  run_for(0.5);
  sites[0].cut = true;
  restart_global();
  sites[1].cut = false;
  run_for(10);
  EXPECT_THAT(where(other), testing::StartsWith("queued"));
}

TEST_F(OperatorChange, ASplitJobWhoseCancellationARestoreHasForgottenStillEnds) {
  start(kSites);
  const JobId id = submit("{split: true, tasks: [{duration: 50, instances: 12}]}");
  run_for(1);
  back_up(store);
  global->cancel(now, id);
  exchange();
  sites[0].cut = sites[1].cut = true;
  run_for(1);
  restore(store);
  restart_global();
  sites[0].cut = sites[1].cut = false;
  run_for(5);
  EXPECT_THAT(where(id), testing::StartsWith("cancelled"));
}

}  // namespace
}  // namespace fedsched
