// Figures, intervals, suites and reports.
#include <nlohmann/json.hpp>

#include "experiments/compare/aggregates.hpp"
#include "experiments/compare/verdicts.hpp"
#include "experiments/report/html.hpp"
#include "experiments/report/json.hpp"
#include "experiments/report/schedule_writer.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/random_case.hpp"

namespace fedsched {
namespace {

using testing::DoubleNear;

/// With first-fit: a runs on x from 100 to 110 and b on y from 100 to 130. c waits for x, and runs from 110
/// to 120.
Case three_jobs() {
  return case_of("job,submit,duration,cpu\na,100,10,2\nb,100,30,1\nc,104,10,2\nhuge,0,1,9\n",
                 {{cluster("x", {amount(2)}), cluster("y", {amount(2)})}});
}

TEST(Metrics, AreAsComputedByHand) {
  const Metrics metrics = run_trial(three_jobs(), parse_policy("first-fit"), 1, {}).metrics;
  EXPECT_EQ(metrics.jobs, 3);
  EXPECT_EQ(metrics.unschedulable.at(0).job, "huge");
  EXPECT_DOUBLE_EQ(metrics.makespan, 30) << "a job that cannot run does not start the clock";
  EXPECT_DOUBLE_EQ(metrics.mean_jct, (10 + 30 + 16) / 3.0);
  EXPECT_DOUBLE_EQ(metrics.p99_jct, 30);
  EXPECT_DOUBLE_EQ(metrics.mean_wait, 6 / 3.0);
  EXPECT_DOUBLE_EQ(metrics.utilization[0], (20 + 30 + 20) / (4 * 30.0));
  EXPECT_DOUBLE_EQ(metrics.imbalance, 0.25) << "(1, 0.5) for 20 s and (0, 0.5) for 10 s";
}

TEST(MessageDelay, DelaysCommandsAndReportsAlike) {
  Case input = case_of("job,duration,cpu\na,10,1\nb,10,1\n", {{cluster("x", {amount(1)})}});
  input.message_delay = 2 * kSecond;
  const std::vector<fedsched::Run> runs = replay_log(input, parse_policy("first-fit"), 1).runs;
  EXPECT_EQ(runs.at(0).start, 2 * kSecond);
  EXPECT_EQ(runs.at(1).start, (12 + 2 + 2) * kSecond);
}

TEST(Bounds, TakeTheStrongestArgument) {
  const auto bounds = [](const std::string& rows) {
    const Case input =
        case_of("job,task,submit,duration,instances,cpu,after\n" + rows,
                {{cluster("x", {amount(4)}), cluster("y", {amount(1)}), cluster("z", {amount(1)})}});
    const Bounds found = run_trial(input, parse_policy("first-fit"), 1, {}).metrics.bounds;
    return std::vector{found.makespan, found.mean_jct};
  };
  EXPECT_THAT(bounds("j,a,0,10,1,1,\nj,b,0,7,1,1,a\n"), ElementsAre(17, 17)) << "the longest path";
  EXPECT_THAT(bounds("j,a,0,1,40,1,\n"), ElementsAre(10, 10)) << "one job has at best the largest cluster";
  EXPECT_THAT(bounds("j,a,0,1,60,1,\nk,a,0,1,60,1,\n"), ElementsAre(120 / 5, (10 + 20) / 2))
      << "two jobs, two clusters";
  EXPECT_THAT(bounds("e,a,0,1,1,1,\nj,a,50,1,6,1,\nk,a,50,1,6,1,\nl,a,50,1,6,1,\nm,a,50,1,6,1,\n").front(),
              50 + (24 / 6))
      << "late work still has to run";
}

TEST(History, AveragesOverTimeInBoundedSpace) {
  const History history =
      run_trial(three_jobs(), parse_policy("first-fit"), 1, {}).history.value_or(History());
  const auto at = [&](const Series& series, double seconds) {
    return series.at(static_cast<std::size_t>(from_seconds(seconds) / history.step));
  };
  EXPECT_LE(history.held_jobs.size(), TimeGrid::kColumns);
  EXPECT_DOUBLE_EQ(at(history.held_jobs, 107), 1);
  EXPECT_DOUBLE_EQ(at(history.held_jobs, 115), 0);
  EXPECT_DOUBLE_EQ(at(history.clusters.at(0).utilization, 115), 1);
  EXPECT_DOUBLE_EQ(at(history.clusters.at(1).bands.at(0), 125), 0.5);
  EXPECT_EQ(history.jct_percentiles.at(50), 16);
}

TEST(ScheduleWriter, WritesARowForEachInstance) {
  const Case input =
      case_of("job,task,submit,duration,instances,cpu,gpu\n\"a,b\",t,0.5,1.25,2,1,0\ng,t,2,1,1,1,2\n",
              {{cluster("x", {amount(4, 0, 2)})}});
  const Scratch scratch;
  PendingFile file(scratch.path("s.csv"));
  ScheduleWriter writer(input, file);
  writer.add(replay_log(input, parse_policy("first-fit"), 1));
  writer.flush();
  file.commit();
  EXPECT_EQ(read_file(scratch.path("s.csv")),
            "job,task,instance,cluster,node,start,end,gpus\n"
            "\"a,b\",t,0,x,n0-0,0.5,1.75,\n\"a,b\",t,1,x,n0-0,0.5,1.75,\ng,t,0,x,n0-0,2,3,0 1\n");
}

TEST(Interval, UsesTheExactQuantileAtAnySampleSize) {
  const std::map<std::size_t, double> by_degrees_of_freedom = {
      {1, 12.706205}, {2, 4.302653}, {10, 2.228139}, {11, 2.200985}, {30, 2.042272}, {1000, 1.962339}};
  for (const auto& [degrees, quantile] : by_degrees_of_freedom) {
    // A single n among n - 1 zeros has a mean of 1 and a standard error of 1.
    std::vector<double> values(degrees + 1);
    values.front() = static_cast<double>(values.size());
    EXPECT_NEAR(mean_interval(values).high, 1 + quantile, 1e-6) << degrees;
  }
}

TEST(Interval, FollowsStudentsT) {
  const Interval three = mean_interval(std::vector{1.0, 2.0, 3.0});
  EXPECT_NEAR(three.high, 2 + (4.3026527297 / std::sqrt(3)), 1e-9);
  std::vector<double> many(21, 1);
  std::fill_n(many.begin(), 10, -1);
  many.back() = 0;  // mean 0, deviation 1
  EXPECT_NEAR(mean_interval(many).high, 2.086 / std::sqrt(21), 1e-4);
  EXPECT_FALSE(mean_interval(std::vector{5.0}).known);
}

/// One case, least-load and ray, and a seed for each pair of makespans. Completion times are all 50.
Comparison with_makespans(const std::vector<double>& least_load, const std::vector<double>& ray) {
  Comparison comparison;
  comparison.cases = {three_jobs()};
  comparison.policies = {parse_policy("least-load"), parse_policy("ray")};
  comparison.seeds.resize(ray.size());
  for (const auto& makespans : {least_load, ray}) {
    for (const double makespan : makespans) {
      Metrics& metrics = comparison.trials.emplace_back().metrics;
      metrics.makespan = makespan;
      metrics.mean_jct = 50;
      metrics.bounds = {50, 50};
    }
  }
  return comparison;
}

TEST(Standings, PairTheSeedsSoThatASteadyLeadIsClear) {
  const Comparison comparison = with_makespans({100, 200, 400}, {79, 160, 324});
  EXPECT_THAT(aggregates(comparison)[0].makespan.seconds.mean, DoubleNear(200, 1e-9));
  EXPECT_EQ(best_policies(comparison)[0].text,
            "ray has the lowest makespan: 160 s, 20.0% below least-load's (95% confidence interval 17.5% to "
            "22.5%). "
            "That is 3.20 times the lower bound.");
}

TEST(Standings, SayWhenALeadIsUnclearOrAbsentOrTheBaselines) {
  EXPECT_THAT(best_policies(with_makespans({100, 100, 100}, {70, 120, 95}))[0].text,
              HasSubstr("the lead is not clear"));
  EXPECT_THAT(best_policies(with_makespans({100}, {90}))[0].text, HasSubstr("one run, so no interval"));
  EXPECT_THAT(best_policies(with_makespans({100}, {90}))[1].text, HasSubstr("ties for the lowest"));
  EXPECT_EQ(best_policies(with_makespans({100, 100}, {130, 131}))[0].winner, "least-load");
}

TEST(Policy, AnUnknownNameListsTheKnownOnes) {
  EXPECT_THAT(input_error([] { parse_policy("least-laod"); }),
              AllOf(HasSubstr("did you mean 'least-load'"), HasSubstr("ray"), HasSubstr("tetris"),
                    HasSubstr("best-fit")));
  EXPECT_THAT(input_error([] { parse_policy("late/fifo/worst-fit"); }),
              AllOf(HasSubstr("unknown place"), HasSubstr("kube")));
  EXPECT_THAT(input_error([] { parse_policy("rlsk").check({{cluster("c", {amount(1)})}}); }),
              HasSubstr("--model rlsk=FILE"));
}

constexpr const char* kSuite =
    "policies: [ray, least-load/fifo/kube]\nseeds: 2\ncases:\n"
    "  - {name: <script>, workload: w.csv, at_once: true, estimates: none}\n"
    "  - {name: made, generate: {jobs: 20, max_instances: 30}, load_scale: 2, clusters: 2}\n";

TEST(Suite, RunsEveryCaseAndGivesTheSameResultsOnAnyNumberOfThreads) {
  Scratch scratch;
  scratch.write("in/w.csv", "job,submit,duration,cpu\n</script>,5,10,1\n");
  Comparison comparison = plan_comparison(load_suite(scratch.write("in/s.yaml", kSuite)), 7);
  EXPECT_EQ(comparison.baseline, 1);
  EXPECT_EQ(comparison.cases.at(0).workload.jobs.at(0).job.submit, 0);
  EXPECT_EQ(comparison.cases.at(1).name, "made (synthetic)");
  run_comparison(comparison, {}, 1);
  const std::string alone = results_json(comparison);
  run_comparison(comparison, {}, 3);
  EXPECT_EQ(results_json(comparison), alone);

  const auto runs = nlohmann::json::parse(alone).at("runs");
  ASSERT_EQ(runs.size(), 2 * 2 * 2);
  EXPECT_EQ(runs[7].at("seed").get<int>(), 8);
  EXPECT_EQ(runs[7].at("jobs").get<int>(), 20);
  const std::string page = report_html(comparison);
  EXPECT_THAT(page, HasSubstr("&#60;script&#62;"));
  EXPECT_THAT(page, AllOf(HasSubstr("\\u003cscript>"), HasSubstr("Synthetic data"), Not(HasSubstr(" src="))));
}

TEST(Case, ALoadScaleDoesNotGrowASizedFederation) {
  CaseSpec spec;
  spec.generate = GeneratorOptions{2000, 1, 20};
  spec.selection.every = 10;
  const Case usual = load_case(spec);
  spec.selection.load_scale = 0.01;
  const Case slower = load_case(spec);
  EXPECT_TRUE(slower.federation == usual.federation);
  EXPECT_EQ(slower.workload.jobs.back().job.submit, 100 * usual.workload.jobs.back().job.submit);
}

TEST(Suite, SumsUpEachFamilyOverItsOwnCases) {
  Scratch scratch;
  Comparison comparison = plan_comparison(
      load_suite(scratch.write("s.yaml",
                               "policies: [least-load]\nseeds: 1\ncases:\n"
                               "  - {name: a, family: tiny, generate: {family: small, seed: 1}}\n  - {name: "
                               "b, generate: {jobs: 5}}\n"
                               "  - {name: c, family: tiny, generate: {family: small, seed: 2}}\n")),
      1);
  run_comparison(comparison, {}, 1);
  ASSERT_THAT(families(comparison), ElementsAre(testing::Pair("tiny", ElementsAre(0, 2))));
  EXPECT_NEAR(aggregates(comparison, {0, 2})[0].makespan.seconds.mean,
              std::sqrt(comparison.trials[0].metrics.makespan * comparison.trials[2].metrics.makespan), 1e-6);
}

TEST(Suite, EachFaultNamesItsLine) {
  Scratch scratch;
  const auto error = [&](const std::string& from, const std::string& to) {
    std::string text = kSuite;
    return input_error(
        [&] { load_suite(scratch.write("s.yaml", text.replace(text.find(from), from.size(), to))); });
  };
  EXPECT_THAT(error("at_once", "atonce"),
              HasSubstr("s.yaml:4: unknown key 'atonce'; did you mean 'at_once'?"));
  EXPECT_THAT(error("ray", "rya"), HasSubstr("s.yaml:1: an item of policies: unknown policy 'rya'"));
  EXPECT_THAT(error("seeds: 2", "seeds: 0"), HasSubstr("s.yaml:2: seeds: '0' is not allowed"));
  EXPECT_THAT(error("w.csv", "'${FEDSCHED_UNSET}/w.csv'"), HasSubstr("variable 'FEDSCHED_UNSET' is not set"));
}

TEST(Suite, TheShippedOnesAreValid) {
  const bool was_set = !real_traces().empty();
  ASSERT_EQ(::setenv("FEDSCHED_TRACES", "traces", /*overwrite=*/0), 0);
  int suites = 0;
  for (const auto& file : std::filesystem::directory_iterator("experiments/suites")) {
    EXPECT_FALSE(load_suite(file.path()).cases.empty());
    ++suites;
  }
  EXPECT_GT(suites, 0);
  if (!was_set) ::unsetenv("FEDSCHED_TRACES");
}

}  // namespace
}  // namespace fedsched
