// The rules in small replays whose every start can be worked out.
#include "common/base/random.hpp"
#include "common/parse/federation_file.hpp"
#include "experiments/replay/trial.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/random_case.hpp"
#include "tests/support/referee.hpp"
#include "tests/support/scenario.hpp"

namespace fedsched {
namespace {

// These two return a federation file, with the rules appended.
std::string four_cores(const std::string& rules = "") {
  return "clusters: [{name: a, nodes: [{cpu: 4}]}]\n" + rules;
}
std::string two_clusters(const std::string& rules = "") {
  return "clusters: [{name: a, nodes: [{cpu: 4}]}, {name: b, nodes: [{cpu: 4}]}]\n" + rules;
}

TEST(Easy, BackfillsWhatEndsInTimeOrUsesSpareRoomAndNothingElse) {
  const Case input = given(
      "job,submit,duration,estimate,instances,cpu,gang\n"
      "first,0,100,100,5,1,true\nhead,1,10,10,7,1,true\n"
      "long,2,500,500,2,1,true\nspare,3,500,500,1,1,true\nshort,4,96,96,2,1,true\n",
      "clusters: [{name: a, nodes: [{cpu: 1, count: 8}]}]");
  for (const char* policy : {"easy", "least-load/easy/kube"})
    EXPECT_EQ(starts(input, policy), "first@0 head@100 long@110 spare@3 short@4") << policy;
  EXPECT_EQ(starts(input, "least-load"), "first@0 head@502 long@2 spare@3 short@100");
}

/// When so many more processors will be free, and how many beyond those.
std::pair<Time, std::int32_t> shadow_and_extra(const std::map<Time, std::int32_t>& releases,
                                               std::int32_t missing) {
  for (const auto& [time, count] : releases) {
    missing -= count;
    if (missing <= 0) return {time, -missing};
  }
  throw std::logic_error("a job can never start");
}

/// EASY as it is usually written, on a count of processors.
std::map<JobId, Time> textbook_easy(const Workload& workload, std::int32_t processors) {
  std::map<JobId, Time> started;
  std::set<Time> moments;
  for (const TraceJob& entry : workload.jobs) moments.insert(entry.job.submit);
  const auto only = [&](JobId id) -> const Task& { return workload.jobs[id].job.tasks[0]; };
  for (const Time now : moments) {
    std::int32_t free = processors;
    std::map<Time, std::int32_t> releases;
    const auto occupy = [&](JobId id) {
      free -= only(id).instances;
      Time length = only(id).estimate;
      while (started[id] + length <= now)
        length *= 2;  // a job that overruns is expected to take as long again
      releases[started[id] + length] += only(id).instances;
      moments.insert(started[id] + length);
    };
    for (const auto& [id, start] : started) {
      if (start + workload.jobs[id].durations[0] > now) occupy(id);
    }
    Time shadow = -1;
    std::int32_t extra = 0;
    for (const auto& [job, durations, real_runs] : workload.jobs) {
      if (job.submit > now || started.contains(job.id)) continue;
      const Task& next = only(job.id);
      if (shadow < 0 && next.instances > free)
        std::tie(shadow, extra) = shadow_and_extra(releases, next.instances - free);
      const bool in_time = shadow < 0 || now + next.estimate <= shadow;
      const std::int32_t borrowed = next.instances * static_cast<std::int32_t>(!in_time);
      if (next.instances > free || borrowed > extra) continue;
      extra -= borrowed;
      started[job.id] = now;
      moments.insert(now + durations[0]);
      occupy(job.id);
    }
  }
  return started;
}

TEST(Easy, DecidesAsTheTextbookAlgorithmAlsoWhenEstimatesAreOverrun) {
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    Random random(seed);
    std::string csv = "job,submit,duration,estimate,instances,cpu,gang\n";
    for (std::size_t i = 0; i < 80; ++i) {
      csv += join({"j" + std::to_string(i), std::to_string(random.uniform(0, 1500)),
                   std::to_string(random.uniform(1, 100)), std::to_string(1 + random.below(200)),
                   std::to_string(1 + random.below(1 + random.below(16))), "1,true\n"},
                  ",");
    }
    const Case input = given(csv, seed % 2 == 0 ? "clusters: [{name: a, nodes: [{cpu: 16}]}]"
                                                : "clusters: [{name: a, nodes: [{cpu: 2, count: 8}]}]");
    std::map<JobId, Time> ours;
    for (const fedsched::Run& run : replay_log(input, parse_policy("least-load/easy/best-fit"), 1).runs)
      ours[run.job] = run.start;
    EXPECT_EQ(ours, textbook_easy(input.workload, 16)) << "seed " << seed;
  }
}

/// A job of four cores at second 1, and one of one core and 15 s every 10 s.
Case wide_among_small(const std::string& rules, const std::string& estimate = "15") {
  std::string csv = "job,submit,duration,estimate,cpu\nwide,1,10,10,4\n";
  for (int i = 0; i < 30; ++i)
    csv += "s" + std::to_string(i) + "," + std::to_string(10 * i) + ",15," + estimate + ",1\n";
  return given(csv, four_cores(rules));
}

TEST(Starvation, TheClockRunsFromTheFirstOvertaking) {
  // s1 overtakes at 10, so s6 is the first that may not, and s5 ends at 65.
  for (const char* policy : {"least-load", "late/shortest/best-fit"}) {
    EXPECT_THAT(starts(wide_among_small("max_wait: 50"), policy),
                AllOf(HasSubstr("wide@65 "), HasSubstr("s5@50 s6@75")))
        << policy;
    EXPECT_THAT(starts(wide_among_small("max_wait: never"), policy), HasSubstr("wide@305 ")) << policy;
  }
}

TEST(Starvation, AnOverrunEstimateDelaysTheReservationOnceAtMost) {
  for (const char* estimate : {"0", "1", "12"})
    EXPECT_THAT(starts(wide_among_small("max_wait: 50", estimate), "least-load"), HasSubstr("wide@65 "))
        << estimate;
}

TEST(Starvation, AnOverrunOnOneNodeDoesNotTieTheJobToIt) {
  std::string csv = "job,submit,duration,estimate,cpu\nendless,0,9000,1,3\nwide,1,10,10,4\n";
  for (int i = 0; i < 30; ++i) csv += "s" + std::to_string(i) + "," + std::to_string(10 * i) + ",15,15,2\n";
  EXPECT_THAT(
      starts(given(csv, "max_wait: 50\nclusters: [{name: a, nodes: [{cpu: 4, count: 2}]}]"), "first-fit"),
      HasSubstr("wide@65 "));
}

TEST(Starvation, OthersBackfillByTheirEstimatesAlsoFromTheGlobalQueue) {
  const Case input = given(
      "job,submit,duration,estimate,cpu\nold,0,1000,1000,2\nwide,1,10,10,4\npasses,2,5,5,1\n"
      "long,100,2000,2000,1\nshort,110,500,800,1\n",
      four_cores("max_wait: 50"));
  for (const char* policy : {"least-load", "late/fifo/best-fit", "first-fit"})
    EXPECT_EQ(starts(input, policy), "old@0 wide@1000 passes@2 long@1010 short@110") << policy;
  EXPECT_EQ(reason(input, "least-load", "long", 200),
            "reservation|a|task 'main' needs cpu 1, memory 0, and the free room is reserved for job 'wide', "
            "which starts in 800 s; its own estimate of 2,000 s ends too late to backfill");
  EXPECT_THAT(reason(input, "first-fit", "long", 200),
              AllOf(HasSubstr("reservation|a|"), HasSubstr("'wide'"), HasSubstr("within 800 s")));
  EXPECT_THAT(reason(input, "first-fit", "wide", 200),
              HasSubstr("no node has more than cpu 1 free; room is reserved for it in 800 s"));
}

TEST(Starvation, JobsOfTheSameMomentAreNotLaterArrivals) {
  std::string csv = "job,duration,estimate,cpu\nwide,100,100,4\n";
  for (int i = 0; i < 40; ++i) csv += "s" + std::to_string(i) + ",10,10,1\n";
  EXPECT_THAT(starts(given(csv, four_cores("max_wait: 1")), "least-load/shortest/kube"),
              HasSubstr("wide@100 "));
}

TEST(Starvation, AJobsOwnMaxWaitCountsAndBeatsPriority) {
  const Case input = given(
      "job,submit,duration,cpu,estimate,priority,max_wait\nx,0,10,4,10,9,\nlow,1,10,4,10,0,5\ny,2,10,4,10,9,"
      "\nz,3,10,4,10,9,\n",
      four_cores());
  EXPECT_EQ(starts(input, "least-load"), "x@0 low@20 y@10 z@30");
}

TEST(Priority, SmallJobsOfALowerOneDoNotKeepAWideJobOut) {
  Case input = wide_among_small("");
  input.workload.jobs[1].job.priority = 1;
  for (const char* policy : {"least-load", "late/shortest/best-fit", "learned"})
    EXPECT_THAT(starts(input, policy), HasSubstr("wide@15 s1@25")) << policy;
  EXPECT_THAT(reason(input, "late/fifo/kube", "s2", 21),
              AllOf(HasSubstr("resources|a|"), HasSubstr("cluster 'a': no node has more than cpu 0 free")));
}

TEST(Priority, AJobThatWaitsInOneClusterMovesToAnotherThatFreesFirst) {
  const Case input = given(
      "job,submit,duration,estimate,instances,cpu,priority\nx,0,100,10,3,4,0\ny,0,20,900,1,4,0\nurgent,5,10,"
      "10,1,4,1\nlow,6,10,10,1,4,0\n",
      two_clusters());
  EXPECT_EQ(starts(input, "late/fifo/best-fit"), "x@0 y@0 urgent@20 low@30");
}

TEST(Gang, TwoThatEachNeedMostOfTheClusterRunOneAfterTheOther) {
  const std::string csv = "job,duration,estimate,instances,cpu,gang\nx,10,10,3,1,true\ny,10,10,3,1,true\n";
  EXPECT_EQ(starts(given(csv, four_cores()), "least-load"), "x@0 y@10");
  EXPECT_EQ(reason(given(csv, four_cores()), "least-load", "y", 1),
            "gang|a|task 'main' needs 3 instances at once of cpu 1, memory 0, and only 1 fit");
  EXPECT_THAT(reason(given(csv, four_cores()), "first-fit", "y", 1), HasSubstr("gang|a|"));
}

TEST(FairShare, CountsWhatAQueueHoldsInOtherClusters) {
  const Case input = given(
      "job,submit,duration,estimate,instances,cpu,queue,allowed_clusters\nfar,0,500,500,4,1,x,b\nnear,1,100,"
      "100,8,1,x,a\nother,1,100,100,8,1,y,a\n",
      two_clusters());
  EXPECT_EQ(starts(input, "least-load"), "far@0 near@201 other@1");
  EXPECT_THAT(reason(input, "least-load", "near", 150), HasSubstr("cpu 0 free"));
}

TEST(FairShare, AQueueOfWideTasksGetsItsShareBesideOneOfNarrowTasks) {
  std::string csv = "job,submit,duration,estimate,instances,cpu,queue\nwide,1,50,50,1,2,y\n";
  for (int i = 0; i < 20; ++i)
    csv += "s" + std::to_string(i) + ",0," + std::to_string(10 + i) + ",30,1,1,x\n";
  const Case input = given(csv, four_cores());
  EXPECT_THAT(starts(input, "least-load"), HasSubstr("wide@13")) << "s4 and s5 backfill by their estimates";
  EXPECT_THAT(reason(input, "least-load", "s9", 5),
              AllOf(HasSubstr("fair-share|a|"), HasSubstr("queue 'y' goes first, with 0.0%")));
}

TEST(Quota, HoldsAcrossClustersAndLeavesTheRestToOthers) {
  const Case input = given("job,duration,estimate,cpu,queue\nx1,10,10,3,x\nx2,10,10,3,x\nfree,10,10,4,\n",
                           two_clusters("queues: [{name: x, quota: {cpu: 5}}]"));
  for (const char* policy : {"late/fifo/best-fit", "first-fit"}) {
    EXPECT_EQ(starts(input, policy), "x1@0 x2@10 free@0") << policy;
    EXPECT_THAT(reason(input, policy, "x2", 5), AllOf(HasSubstr("quota|"), HasSubstr("queue 'x'")));
  }
}

TEST(Quota, OnGpusDoesNotHoldTheQueuesOtherJobs) {
  const Case input = given(
      "job,submit,duration,estimate,cpu,gpu,queue\ng1,0,10,10,1,1,x\ng2,0,10,10,1,1,x\ng3,0,10,10,1,1,x\ncpu,"
      "1,10,10,1,0,x\n",
      "clusters: [{name: a, nodes: [{cpu: 8, gpu: 4}]}]\nqueues: [{name: x, quota: {gpu: 1}}]");
  EXPECT_EQ(starts(input, "late/fifo/best-fit"), "g1@0 g2@10 g3@20 cpu@1");
}

TEST(Quota, IsSavedUpForAStarvingJob) {
  Case input = wide_among_small("max_wait: 50\nqueues: [{name: default, quota: {cpu: 4}}]");
  input.federation.clusters.push_back(cluster("b", {amount(16)}));
  for (const char* policy : {"least-load", "round-robin", "late/fifo/best-fit"})
    EXPECT_THAT(starts(input, policy), testing::ContainsRegex("wide@(15|65) ")) << policy;
}

TEST(Quota, GoesToAHigherPriorityInAnotherCluster) {
  const Case input = given(
      "job,submit,duration,estimate,cpu,instances,queue,priority,allowed_clusters\n"
      "low,0,10,10,1,400,q,0,a\nhigh,1,10,10,1,1,q,10,b\n",
      two_clusters("queues: [{name: q, quota: {cpu: 4}}]"));
  for (const char* policy : {"learned", "least-load", "easy", "ray"})
    EXPECT_EQ(starts(input, policy), "low@0 high@10") << policy;
}

TEST(Quota, DoesNotCostAStarvingJobItsReservation) {
  const Case input = given(
      "job,submit,duration,estimate,cpu,queue\nfirst,0,100,100,1,q\nwide,1,10,10,4,q\npasses,2,5,5,1,r\nlate,"
      "60,1000,1000,1,r\n",
      four_cores("max_wait: 10\nqueues: [{name: q, quota: {cpu: 4}}]"));
  for (const char* policy : {"learned", "least-load", "easy", "ray"})
    EXPECT_EQ(starts(input, policy), "first@0 wide@100 passes@2 late@110") << policy;
}

TEST(Preference, IsNotWaitedForWhereOnlyOtherNodesHaveRoom) {
  const Case input = given(
      "job,duration,estimate,cpu,node_labels,preferred_clusters\nr,1000,1000,4,z=a,b\np,10,10,4,z=a,b\n",
      "clusters: [{name: a, nodes: [&n {cpu: 4, labels: {z: a}}]}, {name: b, nodes: [*n, {name: big, cpu: "
      "16}]}]");
  EXPECT_EQ(starts(input, "least-load"), "r@0 p@0");
}

TEST(Refusal, OfAPriorityNamesItsRange) {
  EXPECT_THAT(input_error([] { given("job,duration,cpu,priority\nj,1,1,high\n", four_cores()); }),
              HasSubstr("from -2,147,483,648 to 2,147,483,647"));
}

TEST(Refusal, SaysWhichRuleCanNeverBeMet) {
  const Case input = given(
      "job,duration,estimate,instances,cpu,gang,node_labels,allowed_clusters,queue\n"
      "gang,1,1,5,1,true,,,\nlabel,1,1,1,1,,zone=z,,\nplace,1,1,1,1,,,aa,\nquota,1,1,3,1,true,,,x\n",
      two_clusters("queues: [{name: x, quota: {cpu: 2}}]"));
  const ReplayLog log = replay_log(input, parse_policy("learned"), 1);
  ASSERT_EQ(log.refusals.size(), 4);
  EXPECT_THAT(log.refusals[0].reason,
              HasSubstr("5 instances at once of cpu 1, memory 0, and no cluster holds more than 4 of them"));
  EXPECT_THAT(log.refusals[1].reason, HasSubstr("on nodes with zone=z, and no node has those labels"));
  EXPECT_THAT(log.refusals[2].reason, HasSubstr("unknown cluster 'aa'"));
  EXPECT_THAT(log.refusals[3].reason, HasSubstr("the whole quota of queue 'x' is cpu 2"));
}

TEST(Reasons, NameTheParentTheSubmitTimeTheLabelsAndThePriority) {
  const Case input = given(
      "job,task,submit,duration,estimate,cpu,after,node_labels,priority\n"
      "dag,one,0,50,50,4,,zone=x,\ndag,two,0,5,5,1,one,,\nlate,now,0,1,1,1,,,\nlate,then,90,1,1,1,,,\n"
      "picky,main,5,5,5,1,,zone=x,3\nlow,main,5,5,5,4,,zone=x,\n",
      "clusters: [{name: a, nodes: [{name: x, cpu: 4, labels: {zone: x}}, {name: y, cpu: 4}]}]");
  EXPECT_EQ(reason(input, "least-load", "dag", 10), "after|a|task 'two' comes after 'one'");
  EXPECT_EQ(reason(input, "least-load", "late", 10), "submit|a|task 'then' is submitted in 80.0 s");
  for (const char* policy : {"least-load", "late/fifo/kube"}) {
    EXPECT_THAT(reason(input, policy, "picky", 10),
                AllOf(HasSubstr("labels|a|"), HasSubstr("on nodes with zone=x")));
    EXPECT_THAT(
        reason(input, policy, "low", 10),
        AllOf(HasSubstr("priority|a|"), HasSubstr("job 'picky' goes first, with priority 3 against 0")));
  }
}

TEST(Outage, OfANodeLosesOnlyItsInstancesButAWholeGang) {
  for (const bool gang : {false, true}) {
    Case input = given(
        std::string("job,duration,estimate,instances,cpu,gang\nj,100,100,4,2,") + (gang ? "true" : "false"),
        "clusters: [{name: a, nodes: [{cpu: 4, count: 2}]}]");
    input.outages = {{0, 1, 30 * kSecond, 50 * kSecond}};
    EXPECT_THAT(reason(input, "least-load", "j", 40), HasSubstr(gang ? "outage|a|" : "resources|a|"));
    const Metrics metrics = run_trial(input, parse_policy("least-load"), 1, {}).metrics;
    EXPECT_EQ(metrics.instances, 4);
    EXPECT_EQ(metrics.lost_instances, gang ? 4 : 2);
    EXPECT_EQ(metrics.lost_work, (gang ? 8 : 4) * 30);
    EXPECT_EQ(metrics.makespan, 150);
  }
}

TEST(Outage, OfAClusterSendsItsUnstartedAndNewJobsElsewhere) {
  Case input = given(
      "job,submit,duration,estimate,cpu,allowed_clusters\nruns,0,100,100,4,\nthere,0,20,20,4,\nwaits,1,10,10,"
      "4,\nnew,40,10,10,4,\nbound,40,10,10,4,a\n",
      two_clusters());
  input.outages = {{0, std::nullopt, 10 * kSecond, 500 * kSecond}};
  EXPECT_EQ(starts(input, "round-robin"), "runs@500 there@0 waits@20 new@40 bound@600");
  EXPECT_EQ(reason(input, "round-robin", "bound", 50),
            "outage|a|every cluster that could run it is out of service");
}

TEST(Outage, DrawnOnesFollowTheSeedAndTheRates) {
  const Federation federation = parse_federation("clusters: [{name: a, nodes: [{cpu: 4, count: 50}]}]", "f");
  const auto draw = [&](std::uint64_t seed) {
    return draw_outages(federation, {900 * kSecond, kNever, 100 * kSecond}, 0, 100'000 * kSecond, seed);
  };
  const std::vector<Outage> outages = draw(1);
  EXPECT_TRUE(outages == draw(1));
  EXPECT_FALSE(outages == draw(2));
  double down = 0;
  for (const Outage& outage : outages) down += to_seconds(outage.end - outage.start);
  EXPECT_NEAR(static_cast<double>(outages.size()), 5000, 250);
  EXPECT_NEAR(down / 5e6, 0.1, 0.01);
}

TEST(Figures, CountTheWorstWaitTheBoundedSlowdownAndEachQueue) {
  const Case input =
      given("job,submit,duration,estimate,cpu,queue\nlong,0,100,100,4,x\ntiny,1,1,1,4,y\n", four_cores());
  const Trial trial = run_trial(input, parse_policy("least-load"), 1, {});
  EXPECT_EQ(trial.metrics.worst_wait, 99);
  EXPECT_EQ(trial.metrics.bounded_slowdown, (1 + (100.0 / 10)) / 2);
  ASSERT_EQ(trial.metrics.queues.size(), 2);
  EXPECT_DOUBLE_EQ(trial.metrics.queues[0].share, 100.0 / 101);
  EXPECT_EQ(trial.metrics.queues[1].mean_wait, 99);
  const std::vector<QueueHistory> queues = trial.history.value_or(History()).queues;
  ASSERT_EQ(queues.size(), 2);
  EXPECT_EQ(queues[0].share.front(), 1);
  EXPECT_EQ(queues[1].share.front(), 0);
  EXPECT_EQ(queues[1].share.back(), 1);
}

TEST(Referee, CatchesAFoulAgainstEachRule) {
  const Case input = given("job,duration,estimate,instances,cpu\nj,10,10,3,2\n", four_cores());
  const ReplayLog log = replay_log(input, parse_policy("least-load"), 1);
  const auto under = [&](const std::function<void(Case&, Job&)>& change) {
    Case stricter = input;
    stricter.federation.clusters.push_back({"b", {{"n", 2, amount(4)}}});
    stricter.federation.clusters.back().groups[0].labels["zone"] = "x";
    change(stricter, stricter.workload.jobs[0].job);
    return broken_rule(stricter, log);
  };
  EXPECT_EQ(under([](Case&, Job& job) { job.tasks[0].gang = true; }), "a gang is split");
  EXPECT_EQ(under([](Case&, Job& job) { job.allowed_clusters = {"b"}; }),
            "a job runs in a cluster that it does not allow");
  EXPECT_EQ(under([](Case&, Job& job) { job.tasks[0].selector = parse_selector("zone=x"); }),
            "a task runs on a node without its labels");
  EXPECT_EQ(under([](Case& all, Job&) { all.federation.rules.queues = {{kDefaultQueue, 1, amount(3)}}; }),
            "a queue exceeds its quota");
  EXPECT_EQ(under([](Case& all, Job&) { all.outages = {{0, 0, 1, 2}}; }),
            "a node runs something while it is down");
}

}  // namespace
}  // namespace fedsched
