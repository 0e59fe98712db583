// These tests follow jobs through the live agents, as clusters come and go and agents restart.
#include "tests/live/live_agents.hpp"
#include "transport/codec/live_codec.hpp"

namespace fedsched {
namespace {

const char* const one = "clusters: [{name: a, nodes: [{cpu: 1}]}]\n";
const char* const two = "clusters: [{name: a, nodes: [{cpu: 2}]}, {name: b, nodes: [{cpu: 2}]}]\n";

TEST_F(LiveAgents, AQuotaHoldsWhileAClusterHasNotRejoinedAfterARestart) {
  start(std::string(two) + "queues: [{name: q, quota: {cpu: 2}}]");
  submit("{queue: q, allowed_clusters: a, tasks: [{duration: 500, instances: 2}]}");
  run_for(1);
  const JobId second = submit("{queue: q, allowed_clusters: b, tasks: [{duration: 500}]}");
  sites[0].cut = true;
  restart_global();
  run_for(20);
  EXPECT_THAT(where(second), testing::StartsWith("queued"));
  sites[0].cut = false;
  run_for(500);
  EXPECT_EQ(where(second), "running@b");
}

TEST_F(LiveAgents, AShorterLeaseCountsOnceTheLongerOneHasRunOut) {
  start(one);
  options.lease = 3 * kSecond;
  restart_global();
  run_for(45);
  const JobId id = submit("{on_lost: requeue, tasks: [{duration: 500}]}");
  run_for(1);
  EXPECT_EQ(where(id), "running@a");
  sites[0].cut = true;
  run_for(7);
  EXPECT_EQ(where(id), "queued@");
}

TEST_F(LiveAgents, RefusedJobsUseUpNoQueueNames) {
  start(one);
  for (std::size_t i = 0; i < kMaxQueues; ++i)
    EXPECT_THROW(submit("{queue: q" + std::to_string(i) + ", tasks: [{duration: 1, cpu: 9}]}"), Rejection);
  std::vector<JobSpec> batch(kMaxQueues,
                             read_job_spec(Document::parse("{tasks: [{duration: 1}]}", "job.yaml")));
  for (std::size_t i = 0; i < batch.size(); ++i) batch[i].job.queue = "q" + std::to_string(i);
  EXPECT_THROW(global->submit(now, batch, "", 0), Rejection);
  EXPECT_EQ(submit("{queue: research, tasks: [{duration: 1}]}"), 1);
}

TEST_F(LiveAgents, ASilentClusterGetsNoWorkAndItsJobsWaitUntilItIsEvicted) {
  start(two);
  const JobId waits = submit("{preferred_clusters: a, tasks: [{duration: 500}]}");
  const JobId moves = submit("{preferred_clusters: a, on_lost: requeue, tasks: [{duration: 500}]}");
  run_for(1);
  sites[0].cut = true;
  run_for(10);
  const JobId later = submit("{preferred_clusters: a, tasks: [{duration: 1}]}");
  run_for(19);
  EXPECT_EQ(where(later), "succeeded@b");
  EXPECT_EQ(where(moves), "running@a") << "its lease has not lapsed";
  run_for(100);
  EXPECT_EQ(where(moves), "running@b");
  EXPECT_EQ(where(waits), "running@a");
  EXPECT_THAT(reason(waits), AllOf(HasSubstr("silent"), HasSubstr("cluster evict")));

  global->set_mode("a", ClusterMode::kEvicted);
  run_for(400);
  sites[0].cut = false;
  run_for(5);
  EXPECT_EQ(where(waits), "running@b") << "a has finished it meanwhile, in an attempt that no longer counts";
  EXPECT_THAT(ClusterStore(sites[0].store).load(), IsEmpty());
}

TEST_F(LiveAgents, AClusterGoesThroughItsOwnQueueWhileTheGlobalAgentIsAway) {
  start(one, "least-load");
  submit("tasks: [{name: x, duration: 10}, {duration: 10, after: x}]");
  const JobId last = submit("tasks: [{duration: 10}]");
  run_for(1);
  sites[0].cut = true;
  run_for(100);
  restart_global();
  sites[0].cut = false;
  run_for(2);
  EXPECT_EQ(where(1) + where(last), "succeeded@asucceeded@a");
  EXPECT_NEAR(to_seconds(global->store().find(1).value_or(JobRecord()).ended), 1031, 1);
}

TEST_F(LiveAgents, ADrainedClusterFinishesWhatRunsAndGivesBackTheRest) {
  start(two, "round-robin");
  for (int i = 0; i < 4; ++i) submit("tasks: [{cpu: 2, duration: 10}]");
  run_for(1);
  global->set_mode("a", ClusterMode::kDraining);
  run_for(40);
  EXPECT_EQ(where(1) + " " + where(3), "succeeded@a succeeded@b");
  EXPECT_STREQ(global->overview(now).clusters[0].state(), "drained");
}

TEST_F(LiveAgents, OneClusterCannotSpeakForAnother) {
  start(two);
  const JobId id = submit("{allowed_clusters: a, tasks: [{duration: 100}]}");
  run_for(1);
  Site& impostor = join(sites[0].cluster);
  impostor.key = "c";
  run_for(1);
  EXPECT_THAT(refusal_to(impostor), HasSubstr("its key is allowed for cluster 'c'"));

  Channel own("d's store", 1, {});
  own.send(to_bytes(ToGlobal(Join{{"d", amount(1), {{amount(1)}}}, "", "", {}, {}})));
  global->receive(now, "d", own.poll(now).value_or(Frame()));
  const Attempt attempt{id, global->store().find(id).value_or(JobRecord()).attempt};
  own.send(to_bytes(ToGlobal(Update{{}, {}, {{attempt, JobState::kFailed, "", 1, now, {}, {}}}, {}})));
  global->receive(now, "d", own.poll(now).value_or(Frame()));
  run_for(1);
  EXPECT_EQ(global->overview(now).clusters.size(), 3);
  EXPECT_EQ(where(id), "running@a");
}

TEST_F(LiveAgents, AClusterThatHasLostItsStateMayJoinOnlyOnceItsJobsAreGivenUp) {
  start(one);
  const JobId id = submit("tasks: [{duration: 100}]");
  run_for(1);
  sites[0].cut = true;
  run_for(10);
  Site& fresh = join(sites[0].cluster);
  run_for(5);
  EXPECT_THAT(refusal_to(fresh), HasSubstr("fedsched cluster evict a"));
  global->set_mode("a", ClusterMode::kEvicted);
  run_for(5);
  global->set_mode("a", ClusterMode::kActive);
  run_for(110);
  EXPECT_EQ(where(id), "succeeded@a");
}

TEST_F(LiveAgents, NodesMayChangeOnlyWhileAClusterHasNoJobs) {
  start(one);
  submit("tasks: [{duration: 10}]");
  run_for(1);
  sites[0].cluster = cluster("a", {amount(8)});
  EXPECT_THAT(input_error([&] { restart(sites[0]); }), HasSubstr("have changed while it has jobs"));
  run_for(20);
  restart(sites[0]);
  run_for(2);
  submit("tasks: [{cpu: 8, duration: 1}]");
  run_for(3);
  EXPECT_EQ(where(2), "succeeded@a");
}

TEST_F(LiveAgents, AKeyGivesTheSameJobAgainAndNoOther) {
  start(one);
  EXPECT_EQ(submit("tasks: [{duration: 1}]", "k"), 1);
  run_for(1);
  restart_global();
  EXPECT_EQ(submit("tasks: [{duration: 1}]", "k"), 1);
  EXPECT_THROW(submit("tasks: [{duration: 2}]", "k"), Rejection);
  EXPECT_EQ(submit("tasks: [{duration: 1}]"), 2);
}

TEST_F(LiveAgents, BehindAFullWindowAHigherPriorityStillGoesFirstAndAllRun) {
  options.limits = {30, 4};
  start(one);
  for (int i = 0; i < 29; ++i) submit("tasks: [{duration: 1}]");
  const JobId urgent = submit("{priority: 1, tasks: [{duration: 1}]}");
  EXPECT_THROW(submit("tasks: [{duration: 1}]"), Rejection);
  global->cancel(now, 20);
  run_for(2);
  EXPECT_EQ(where(urgent), "succeeded@a");
  EXPECT_THAT(reason(25), HasSubstr("the policy sees the first 4 jobs"));
  run_for(50);
  EXPECT_EQ(global->store().counts().at("default"), (JobCounts{0, 0, 29, 0, 1}));
}

TEST_F(LiveAgents, AMissingEstimateIsPredictedFromEarlierRuns) {
  start(one);
  const auto estimate_after = [&](const std::string& job) {
    const JobId id = submit(job);
    const Time estimate = global->explain(now, id).spec->job.tasks[0].estimate;
    run_for(40);
    return to_seconds(estimate);
  };
  EXPECT_EQ(estimate_after("{name: j, tasks: [{name: t, duration: 4}]}"), 60);
  EXPECT_NEAR(estimate_after("{name: j, tasks: [{name: t, duration: 4}]}"), 4, 0.01);
  EXPECT_EQ(estimate_after("{name: j, tasks: [{name: t, duration: 20, estimate: 3}]}"), 3);
  estimate_after("{name: other, tasks: [{name: t, duration: 30}]}");
  EXPECT_NEAR(estimate_after("{name: other, tasks: [{name: t, duration: 30}]}"), 30, 0.01);
  EXPECT_NEAR(estimate_after("{name: j, tasks: [{name: t, duration: 1}]}"), 4, 0.01)
      << "its own job's runs come first";
}

TEST_F(LiveAgents, AnOverrunRaisesTheEstimateThatTheRouteSees) {
  start(two, "least-work/fifo/best-fit");
  submit("{allowed_clusters: a, tasks: [{duration: 500, estimate: 1}]}");
  run_for(70);
  submit("{allowed_clusters: b, tasks: [{duration: 20, estimate: 20}]}");
  run_for(1);
  const JobId id = submit("tasks: [{duration: 5}]");
  run_for(1);
  EXPECT_EQ(where(id), "running@b") << "the first is now expected to take until second 128";
  EXPECT_THAT(global->explain(now, id).scorecard.meaning, HasSubstr("outstanding work"));
}

TEST_F(LiveAgents, AQuotaHoldsAcrossARestartOfEachAgent) {
  start(two + std::string("queues: [{name: q, quota: {cpu: 1}}]"), "least-load");
  for (int i = 0; i < 6; ++i) submit("{queue: q, tasks: [{duration: 5}]}");
  for (int second = 0; second < 60; ++second) {
    if (second == 7) restart(sites[0]);
    if (second == 12) restart_global();
    run_for(1);
    EXPECT_LE(global->store().counts().at("q")[1], 1) << "at second " << second;
  }
  EXPECT_EQ(global->store().counts().at("q")[2], 6);
}

TEST_F(LiveAgents, AQuotaIsFreedOnceTheJobsOfALostClusterAreTakenBack) {
  start(two + std::string("queues: [{name: q, quota: {cpu: 1}}]"));
  const JobId id = submit("{queue: q, preferred_clusters: a, on_lost: requeue, tasks: [{duration: 500}]}");
  run_for(2);
  ASSERT_EQ(where(id), "running@a");
  sites[0].cut = true;
  run_for(130);
  EXPECT_EQ(where(id), "running@b");
}

TEST_F(LiveAgents, FairShareRemembersPastUseAcrossARestartOfBothAgents) {
  start(one + std::string("queues: [{name: heavy}, {name: light}]\nfair_share_half_life: 10m"));
  submit("{queue: heavy, tasks: [{duration: 200}]}");
  run_for(210);
  restart_global();
  restart(sites[0]);
  run_for(2);
  submit("tasks: [{duration: 10}]");
  run_for(1);
  const JobId heavy = submit("{queue: heavy, tasks: [{duration: 50}]}");
  const JobId light = submit("{queue: light, tasks: [{duration: 50}]}");
  run_for(20);
  EXPECT_EQ(where(light), "running@a");
  EXPECT_THAT(where(heavy), testing::StartsWith("queued"));
}

TEST_F(LiveAgents, AControllerParksIdleNodesAndWakesThemForWork) {
  start("clusters: [{name: a, nodes: [{cpu: 1, count: 4, boot_delay: 20}]}]", "late/fifo/best-fit+threshold");
  submit("tasks: [{duration: 1}]");
  run_for(1500);
  const JobId id = submit("tasks: [{instances: 4, duration: 200}]");
  run_for(5);
  EXPECT_EQ(global->overview(now).clusters[0].reserved[0], kCore);
  run_for(190);
  EXPECT_EQ(global->overview(now).clusters[0].reserved[0], 4 * kCore);
  run_for(300);
  EXPECT_EQ(where(id), "succeeded@a");
}

}  // namespace
}  // namespace fedsched
