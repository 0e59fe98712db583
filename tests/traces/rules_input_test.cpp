// These tests cover the input behind the scheduling rules: their columns and keys, outage files, and the
// formats that bring gangs and GPU models.
#include "common/parse/federation_file.hpp"
#include "tests/support/builders.hpp"
#include "traces/formats/native.hpp"
#include "traces/load.hpp"
#include "traces/outages.hpp"
#include "traces/sizing.hpp"

namespace fedsched {
namespace {

class RuleInput : public testing::Test {
 protected:
  Workload read(std::string_view text) { return load_workload(scratch.write("w", text)); }
  std::string error(std::string_view text) {
    return input_error([&] { read(text); });
  }
  void expect_round_trip(const Workload& workload) {
    write_native(workload, scratch.path("out.csv"));
    EXPECT_TRUE(load_workload(scratch.path("out.csv")).jobs == workload.jobs);
  }

  Scratch scratch;
};

TEST_F(RuleInput, TheColumnsOfSharingSurviveConversion) {
  const Workload workload = read(
      "job,task,duration,cpu,gang,resources,checkpoint,preemptible,split,max_failed\n"
      "j,a,1,1,all,amd.com/gpu=1 "
      "ephemeral-storage=20Gi,10m,true,true,3\nj,b,1,1,all,,,,,\nk,a,1,1,,,,false,,\n");
  const Job& job = workload.jobs[0].job;
  EXPECT_EQ(std::tuple(job.preemptible, job.split, job.max_failed), std::tuple(std::optional(true), true, 3));
  EXPECT_EQ(std::tuple(job.tasks[0].checkpoint, job.tasks[1].gang_name), std::tuple(600 * kSecond, "all"));
  EXPECT_EQ(job.tasks[0].demand.named["ephemeral-storage"], 20 * kGibibyte);
  EXPECT_EQ(workload.jobs[1].job.preemptible, false);
  expect_round_trip(workload);
}

TEST_F(RuleInput, AnOlderFilesOwnColumnOfSuchANameIsIgnored) {
  const Workload workload =
      read("job,duration,cpu,split,checkpoint\na,1,1,train,s3://a\nb,1,1,test,s3://b\n");
  EXPECT_FALSE(workload.jobs[0].job.split);
  EXPECT_THAT(workload.notes, testing::Contains(HasSubstr("split")));
}

TEST_F(RuleInput, ThePhillyLogGivesGangsInQueues) {
  const Workload workload = read(
      "timestamp,duration,num_gpus,gpu_time,cluster\n2017-10-09 07:01:55,66.0,16,1056.0,11cb48\n"
      "2017-10-09 07:00:55,10.0,1,10.0,6214e9\n");
  const auto& [job, durations, real_runs] = workload.jobs.at(1);
  EXPECT_EQ(std::tuple(job.submit, job.queue, durations[0]),
            std::tuple(60 * kSecond, "11cb48", 66 * kSecond));
  EXPECT_EQ(std::tuple(job.tasks[0].unit(), job.tasks[0].demand.gpu), std::tuple(2, 8 * kDevice));
}

TEST_F(RuleInput, AJobsFieldsMayStandInAnyOfItsRowsAndSurviveConversion) {
  const Workload workload = read(
      "job,task,duration,cpu,Priority,gang,queue,allowed_clusters,preferred_clusters,node_labels,max_wait\n"
      "j,a,1,1,,TRUE,ml team,west 2 | east,,gpu_model=T4|A10 zone!=b,\n"
      "j,b,1,1,-3,0,ml team,,east,,2h\nk,a,1,1,,,,,,,never\n");
  const Job& job = workload.jobs[0].job;
  EXPECT_EQ(job.priority, -3);
  EXPECT_EQ(job.queue, "ml team");
  EXPECT_THAT(job.allowed_clusters, ElementsAre("east", "west 2"));
  EXPECT_THAT(job.preferred_clusters, ElementsAre("east"));
  EXPECT_EQ(job.max_wait, 7200 * kSecond);
  EXPECT_TRUE(job.tasks[0].gang && !job.tasks[1].gang);
  EXPECT_TRUE(matches(job.tasks[0].selector, {{"gpu_model", "A10"}}));
  EXPECT_FALSE(matches(job.tasks[0].selector, {{"gpu_model", "A10"}, {"zone", "b"}}));
  EXPECT_FALSE(matches(job.tasks[0].selector, {}));
  EXPECT_EQ(workload.jobs[1].job.max_wait, kNever);
  expect_round_trip(workload);
  EXPECT_EQ(
      select_jobs(
          workload,
          {.window = {}, .as_tasks = true, .max_cpu = {}, .max_memory = {}, .max_instances = {}, .jobs = {}})
          .jobs[1]
          .job.priority,
      -3);
}

TEST_F(RuleInput, ABadCellNamesItsLineAndTheFix) {
  EXPECT_THAT(error("job,duration,cpu,priority\nj,1,1,high\n"), HasSubstr("w:2: priority 'high'"));
  EXPECT_THAT(error("job,duration,cpu,preemptible\nj,1,1,maybe\n"),
              HasSubstr("w:2: preemptible 'maybe' is not allowed; write true or false"));
  EXPECT_THAT(error("job,duration,cpu,node_labels\nj,1,1,T4\n"),
              HasSubstr("'T4' is not a rule on a label; write KEY=VALUE"));
  EXPECT_THAT(error("job,duration,cpu,queue\nj,1,1,a\nj,1,1,b\n"),
              HasSubstr("w:3: queue is 'b' here and 'a' in an earlier row"));
}

TEST_F(RuleInput, AColumnThatResemblesARulesIsStillReadPastWithAHint) {
  EXPECT_THAT(read("job,duration,cpu,priorty\nj,1,1,3\n").notes,
              ElementsAre("The column 'priorty' was ignored; did you mean 'priority'?"));
}

TEST_F(RuleInput, AFederationsQueuesAndLabelsAreWrittenAsTheyAreRead) {
  const std::string nodes = "clusters: [{name: a, nodes: [{cpu: 4, labels: {example.com/zone: x}}]}]\n";
  const Federation federation = parse_federation(
      nodes + "max_wait: 1h\nqueues: [{name: ml, weight: 2.5, quota: {gpu: 100.5}}, {name: b}]", "f");
  EXPECT_EQ(federation.rules.max_wait, 3600 * kSecond);
  EXPECT_TRUE(federation.rules.queues[0] == (QueueSpec{"ml", 2.5, {kUnlimited, kUnlimited, 100'500}}));
  EXPECT_TRUE(parse_federation(format_federation(federation), "f") == federation);
  const auto refusal = [&](const std::string& more) {
    return input_error([&] { parse_federation(nodes + more, "f"); });
  };
  EXPECT_THAT(refusal("queues: [{name: a, weight: 0}]"), HasSubstr("f:2: weight: '0' is not allowed"));
  EXPECT_THAT(refusal("queues: [{name: a}, {name: a}]"), HasSubstr("two queues are named 'a'"));
  EXPECT_THAT(refusal("queues: [{name: a, quota: {gpus: 1}}]"), HasSubstr("did you mean 'gpu'"));
}

TEST_F(RuleInput, OutagesNameANodeOrAWholeCluster) {
  const Federation federation =
      parse_federation("clusters: [{name: east, nodes: [{name: big, count: 3, cpu: 4}]}]", "f");
  const auto load = [&](const std::string& rows) {
    return load_outages(scratch.write("o", "cluster,node,start,end\n" + rows), federation);
  };
  EXPECT_TRUE(load("east,big-2,10,1m\neast,,0,5\n") ==
              (std::vector<Outage>{{0, 2, 10 * kSecond, 60 * kSecond}, {0, std::nullopt, 0, 5 * kSecond}}));
  EXPECT_THAT(input_error([&] { load("eats,,1,2\n"); }),
              HasSubstr("o:2: cluster is an unknown cluster 'eats'"));
  EXPECT_THAT(input_error([&] { load("east,big-3,1,2\n"); }), HasSubstr("unknown node 'big-3'"));
  EXPECT_THAT(input_error([&] { load("east,,2,2\n"); }), HasSubstr("is not after the start"));
}

TEST_F(RuleInput, AnSwfJobIsAGangWithTheUsersEstimate) {
  const Workload workload = read(
      "; Note: clusters: 2\n; MaxJobs: 99\n\n"
      "  1  10  5  100  64 -1 -1  32 3600 2048  1 1 1 -1 -1 -1 -1 -1\r\n"
      "2\t20 -1 0 -1 -1 512 4 -1 -1 0 1 1 -1 -1 -1 1 0\n"
      "3 30 -1 -1 4 -1 -1 4 60 -1 5 1 1 -1 -1 -1 -1 -1\n"
      "4 40 -1 10 -1 -1 -1 -1 60 -1 1 1 1 -1 -1 -1 -1 -1\n");
  EXPECT_EQ(workload.format, "swf");
  ASSERT_EQ(workload.jobs.size(), 2);
  const Task& first = workload.jobs[0].job.tasks[0];
  EXPECT_TRUE(first.gang);
  EXPECT_EQ(first.instances, 64);
  EXPECT_EQ(first.demand, (Resources{kCore, 2 * kMebibyte, 0}));
  EXPECT_EQ(first.estimate, 3600 * kSecond);
  EXPECT_THAT(workload.jobs[0].durations, ElementsAre(100 * kSecond));
  EXPECT_EQ(workload.jobs[1].job.tasks[0].instances, 4);
  EXPECT_EQ(workload.jobs[1].job.tasks[0].estimate, kNoEstimate);
  EXPECT_THAT(workload.jobs[1].durations, ElementsAre(kSecond));
  EXPECT_THAT(workload.skipped, ElementsAre(testing::Pair("never ran", 1),
                                            testing::Pair("without a valid number of processors", 1)));
  EXPECT_THAT(workload.notes, ElementsAre(HasSubstr("preceding job was ignored for 1 job")));
  expect_round_trip(workload);
  EXPECT_GE(size_federation(workload, 3).clusters[0].capacity().cpu, 64 * kCore);
}

TEST_F(RuleInput, ADamagedSwfLineIsAnError) {
  EXPECT_THAT(error("; Version: 2\n1 2 3\n"), HasSubstr("w:2: the line '1 2 3' has 3 fields"));
  EXPECT_THAT(error("; Version: 2\n1 0 0 x 1 -1 -1 1 1 -1 1 1 1 -1 -1 -1 -1 -1\n"),
              HasSubstr("w:2: field 4 is 'x'"));
}

TEST_F(RuleInput, GpuPodsHaveFractionsModelsAndRunTimes) {
  const std::string pods =
      "name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,qos,pod_phase,creation_time,deletion_time,"
      "scheduled_time\n"
      "part,1500,2048,1,250,B|A|B,LS,Running,5,107,7\nwhole,1000,0,4,1000,,BE,Failed,6,6,6\n"
      "none,500,64,0,0,,BE,Running,7,9,7\nstuck,1000,64,1,1000,,LS,Pending,8,20,\n";
  const Workload workload = read(pods);
  ASSERT_EQ(workload.jobs.size(), 3);
  EXPECT_EQ(workload.jobs[0].job.submit, 5 * kSecond);
  EXPECT_EQ(workload.jobs[0].job.tasks[0].demand, amount(1.5, 2, 0.25));
  EXPECT_EQ(format_selector(workload.jobs[0].job.tasks[0].selector), "gpu_model=A|B");
  EXPECT_THAT(workload.jobs[0].durations, ElementsAre(100 * kSecond));
  EXPECT_EQ(workload.jobs[1].job.tasks[0].demand, amount(1, 0, 4));
  EXPECT_EQ(workload.jobs[2].job.tasks[0].demand.gpu, 0);
  EXPECT_THAT(workload.skipped, ElementsAre(testing::Pair("never scheduled", 1)));
  expect_round_trip(workload);
  Selection untimed;
  untimed.untimed = true;
  untimed.skip = 1;
  EXPECT_EQ(load_workload(scratch.write("w", pods), untimed).jobs.back().job.name, "stuck");
  EXPECT_THAT(read("name,cpu_milli,memory_mib,num_gpu,gpu_milli\np,1,1,1,1000\n").notes,
              ElementsAre(HasSubstr("no run times")));
  EXPECT_THAT(error("name,cpu_milli,memory_mib,num_gpu,gpu_milli\np,1,1,1,1200\n"),
              HasSubstr("w:2: gpu_milli '1200'"));
}

TEST_F(RuleInput, GpuNodesAreGroupedByCapacityAndModel) {
  const std::string path = scratch.write("n",
                                         "sn,cpu_milli,memory_mib,gpu,model\na,8000,1024,2,A\nb,8000,1024,2,"
                                         "B\nc,8000,1024,2,A\nd,4000,1024,0,\n");
  const std::vector<NodeGroup> groups = load_federation(path, {1, {}}).clusters[0].groups;
  ASSERT_EQ(groups.size(), 3);
  EXPECT_EQ(groups[0].count, 2);
  EXPECT_EQ(groups[1].capacity, amount(8, 1, 2));
  EXPECT_EQ(groups[1].labels, (Labels{{"gpu_model", "B"}}));
  EXPECT_THAT(groups[2].labels, IsEmpty());
  EXPECT_THAT(input_error([&] { load_workload(path); }), HasSubstr("pass it as --federation"));
}

TEST(RealTraces, TheKthLogAndTheGpuListsAreReadWhole) {
  if (!std::filesystem::exists(real_traces() / "swf")) GTEST_SKIP() << "FEDSCHED_TRACES has no swf folder";
  EXPECT_EQ(load_workload(real_traces() / "swf/KTH-SP2-1996.swf.gz").jobs.size(), 28'489);
  const Workload pods = load_workload(real_traces() / "alibaba-gpu-v2023/openb_pod_list_gpuspec33.csv");
  EXPECT_EQ(std::ssize(pods.jobs) + pods.skipped_rows(), 8152);
  const Federation nodes = load_federation(real_traces() / "alibaba-gpu-v2023/openb_node_list_gpu_node.csv");
  EXPECT_EQ(nodes.node_count(), 1213);
  EXPECT_EQ(nodes.capacity().gpu, 6212 * kDevice);
}

}  // namespace
}  // namespace fedsched
