// These tests cover what is done with a workload: selecting jobs, estimating, generating, and sizing a
// federation.
#include "tests/support/builders.hpp"
#include "traces/estimates.hpp"
#include "traces/load.hpp"
#include "traces/sizing.hpp"
#include "traces/synthetic/generator.hpp"

namespace fedsched {
namespace {

/// Job i is submitted at 100 + 10 i seconds, and has i + 1 instances of 50 seconds.
Workload ramp(std::int32_t jobs) {
  Workload workload;
  for (std::int32_t i = 0; i < jobs; ++i) {
    const Time submit = (100 + (10 * i)) * kSecond;
    workload.jobs.push_back(
        {{0, std::to_string(i), submit, {{"t", amount(1, 1), i + 1, kNoEstimate, submit, {}}}},
         {50 * kSecond}});
  }
  sort_jobs(workload);
  return workload;
}

/// "name@submit" for each job.
std::string selected(const std::function<void(Selection&)>& choose) {
  Selection selection;
  choose(selection);
  std::vector<std::string> jobs;
  for (const TraceJob& entry : select_jobs(ramp(5), selection).jobs) {
    EXPECT_EQ(entry.job.id, jobs.size());
    EXPECT_EQ(entry.job.tasks[0].not_before, entry.job.submit);
    jobs.push_back(entry.job.name + "@" + format_seconds(entry.job.submit));
  }
  return join(jobs, " ");
}

TEST(Selection, EachOptionDoesWhatItSays) {
  EXPECT_EQ(selected([](Selection& s) { s.window = {110 * kSecond, 130 * kSecond}; }), "1@110 2@120");
  EXPECT_EQ(selected([](Selection& s) { s.max_instances = 2; }), "0@100 1@110");
  EXPECT_EQ(selected([](Selection& s) { s.every = 2, s.jobs = 2; }), "0@100 2@120");
  EXPECT_EQ(selected([](Selection& s) { s.window.from = 125 * kSecond, s.at_once = true; }), "3@0 4@0");
  EXPECT_EQ(selected([](Selection& s) { s.jobs = 3, s.load_scale = 4; }), "0@100 1@102.5 2@105");
}

TEST(Estimates, NoisyOnesAreLognormalWithSigmaOneHalf) {
  double sum = 0;
  double squares = 0;
  for (const JobPtr& estimated : jobs_with_estimates(ramp(4000), Estimates::kNoisy, 1)) {
    const double error = std::log(to_seconds(estimated->tasks[0].estimate) / 50);
    sum += error / 4000;
    squares += error * error / 4000;
  }
  EXPECT_NEAR(sum, 0, 0.03);
  EXPECT_NEAR(std::sqrt(squares), 0.5, 0.02);
}

TEST(Estimates, ADrawDependsOnTheSeedAndTheTaskButNotOnTheSelection) {
  Selection later;
  later.window.from = 120 * kSecond;
  const auto last = [](const Workload& workload, std::uint64_t seed) {
    return jobs_with_estimates(workload, Estimates::kNoisy, seed).back()->tasks[0].estimate;
  };
  EXPECT_EQ(last(ramp(5), 1), last(select_jobs(ramp(5), later), 1));
  EXPECT_NE(last(ramp(5), 1), last(ramp(5), 2));
}

TEST(Estimates, EachKindGivesWhatItSays) {
  Workload workload = ramp(2);
  EXPECT_EQ(resolve_estimates(workload, {}), Estimates::kNoisy);
  EXPECT_THAT(input_error([&] { resolve_estimates(workload, Estimates::kGiven); }),
              HasSubstr("gives no estimates"));
  workload.jobs[0].job.tasks[0].estimate = 7;
  workload.jobs[1].durations[0] = 9 * kSecond;
  EXPECT_EQ(resolve_estimates(workload, {}), Estimates::kGiven);
  const auto of = [&](Estimates kind, std::size_t job) {
    return jobs_with_estimates(workload, kind, 1)[job]->tasks[0].estimate;
  };
  EXPECT_EQ(of(Estimates::kGiven, 0), 7);
  EXPECT_EQ(jobs_with_estimates(workload, Estimates::kGiven, 1, 3)[0]->tasks[0].estimate, 21);
  EXPECT_EQ(of(Estimates::kGiven, 1), of(Estimates::kNoisy, 1));
  EXPECT_EQ(of(Estimates::kExact, 0), 50 * kSecond);
  EXPECT_EQ(of(Estimates::kNone, 0), of(Estimates::kNone, 1));
  EXPECT_THAT(describe_estimates(workload, Estimates::kGiven), HasSubstr("noisy for 1 task"));
}

void expect_close(const WorkloadStatistics& seen, const WorkloadStatistics& wanted, double relative,
                  double correlation) {
  for (std::size_t level = 1; kQuantileLevels[level] < 0.99; ++level) {
    EXPECT_NEAR(seen.gaps[level], wanted.gaps[level], relative * (wanted.gaps[level] + 5));
    for (std::size_t trait = 0; trait < kTraitCount; ++trait) {
      const double value = wanted.traits[trait][level];
      EXPECT_NEAR(seen.traits[trait][level], value, relative * (value + (trait == kTraitCpu ? 1 : 5)))
          << kTraitNames[trait];
    }
  }
  for (std::size_t cell = 0; cell < kTraitCount * kTraitCount; ++cell) {
    const std::size_t a = cell / kTraitCount;
    const std::size_t b = cell % kTraitCount;
    EXPECT_NEAR(seen.same_task[a][b], wanted.same_task[a][b], correlation);
    EXPECT_NEAR(seen.same_job[a][b], wanted.same_job[a][b], 2.5 * correlation);
  }
}

TEST(Generator, ReproducesTheStatisticsThatItIsFittedTo) {
  expect_close(measure(generate_workload({8000, 1, kMaxInstances})), alibaba_2017_statistics(), 0.2, 0.08);
}

TEST(Generator, ItsStatisticsAreThoseOfTheTrainingPart) {
  if (real_traces().empty()) GTEST_SKIP() << "FEDSCHED_TRACES is not set";
  Selection training;
  training.window.until = 40'000 * kSecond;
  expect_close(measure(load_workload(real_traces() / "alibaba-v2017/batch_task.csv.gz", training)),
               alibaba_2017_statistics(), 1e-9, 1e-3);
}

TEST(Generator, IsSeededLabelledAndWithoutGiants) {
  const Workload workload = generate_workload({100, 5, 300});
  EXPECT_TRUE(workload.jobs == generate_workload({100, 5, 300}).jobs);
  EXPECT_FALSE(workload.jobs == generate_workload({100, 6, 300}).jobs);
  EXPECT_TRUE(workload.synthetic());
  EXPECT_FALSE(ramp(1).synthetic());
  for (const TraceJob& entry : workload.jobs) EXPECT_LE(entry.job.instances(), 300);
}

TEST(Sizing, GivesUnequalClustersThatAreBusyAndHoldEveryTask) {
  Workload workload = ramp(400);
  const Federation federation = size_federation(workload);
  ASSERT_EQ(federation.clusters.size(), 3);
  EXPECT_GT(federation.clusters[0].node_count(), federation.clusters[2].node_count());
  const double core_seconds = 50.0 * 400 * 401 / 2;
  EXPECT_NEAR(core_seconds / 3990 / (static_cast<double>(federation.capacity().cpu) / kCore), 0.9, 0.05);

  workload.jobs[0].job.tasks[0].demand = amount(100.5, 900, 16);
  for (const Cluster& sized : size_federation(workload).clusters)
    EXPECT_TRUE(amount(100.5, 900, 16).fits_in(sized.groups[0].capacity));
}

TEST(Selection, MakesEachTaskAJobAndLeavesOutThoseThatWantTooMuch) {
  const Scratch scratch;
  Selection selection;
  selection.as_tasks = true;
  selection.max_cpu = 2 * kCore;
  const Workload workload = load_workload(
      scratch.write("w.csv", "job,task,duration,instances,cpu,after\nj,a,5,9,1,\nj,b,6,1,3,a\nj,c,7,4,2,a\n"),
      selection);
  ASSERT_EQ(workload.jobs.size(), 2);
  EXPECT_EQ(workload.instances(), 2);
  EXPECT_EQ(workload.jobs[1].job.name, "j/c");
  EXPECT_THAT(workload.jobs[1].job.tasks[0].after, IsEmpty());
}

}  // namespace
}  // namespace fedsched
