// Which policy a report recommends, and which jobs it blames for a makespan.
#include "experiments/compare/verdicts.hpp"

#include "experiments/report/result_tables.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/scenario.hpp"

namespace fedsched {
namespace {

struct Result {
  const char* policy;
  double makespan;
  double mean_jct;
};

/// The first result is the baseline's.
Comparison with_results(const std::vector<Result>& results) {
  Comparison comparison;
  comparison.cases = {
      given("job,duration,estimate,cpu\na,1,1,1\n", "clusters: [{name: c, nodes: [{cpu: 1}]}]")};
  comparison.seeds = {1};
  for (const auto& [policy, makespan, mean_jct] : results) {
    comparison.policies.push_back(parse_policy(policy));
    Metrics& metrics = comparison.trials.emplace_back().metrics;
    metrics.makespan = makespan;
    metrics.mean_jct = mean_jct;
    metrics.bounds = {50, 10};
  }
  return comparison;
}

TEST(Verdicts, TheOtherFigureBreaksATie) {
  const Comparison comparison = with_results({{"least-load", 100, 50}, {"learned", 100, 44.5}});
  EXPECT_EQ(recommend(comparison).policy, 1);
  EXPECT_THAT(recommend(comparison).text, HasSubstr("mean completion time is 11.0% lower"));
  EXPECT_EQ(best_policies(comparison)[0].winner, "learned");
  EXPECT_THAT(best_policies(comparison)[0].text, HasSubstr("ties"));
}

TEST(Verdicts, AWinOnOneFigureComesWithItsPriceOnTheOther) {
  const Comparison comparison =
      with_results({{"least-load", 100, 20}, {"learned-makespan", 80, 85.4}, {"learned", 90, 19}});
  EXPECT_THAT(best_policies(comparison)[0].text, HasSubstr("mean completion time is 327.0% higher"));
  EXPECT_THAT(recommend(comparison).text,
              AllOf(HasSubstr("Choose learned:"),
                    HasSubstr("against learned-makespan, its makespan is 12.5% higher")));
  const Table table = aggregates_table(comparison);
  EXPECT_EQ(table[1][0], "learned");
  EXPECT_EQ(table[3][0], "learned-makespan");
  EXPECT_EQ(table[3][1], "80.0 s *");
}

TEST(Verdicts, TheBaselineIsKeptIfNothingBeatsIt) {
  EXPECT_THAT(recommend(with_results({{"least-load", 100, 50}, {"easy", 100, 50}})).text,
              HasSubstr("Keep least-load"));
}

TEST(Verdicts, APercentageAgreesWithItsTwoWaitsEvenNearZero) {
  Comparison comparison = with_results({{"least-load", 100, 50}, {"easy", 90, 40}});
  comparison.trials[0].metrics.mean_wait = 1;
  EXPECT_THAT(recommend(comparison).text, HasSubstr("mean wait is 100.0% lower"));
}

TEST(LastJobs, SayThatFewNodesCanHoldThem) {
  const Case input = given("job,duration,estimate,cpu\na,100,100,8\nb,100,100,8\n",
                           "clusters: [{name: c, nodes: [{name: big, cpu: 8}, {cpu: 1, count: 9}]}]");
  const History history = run_trial(input, parse_policy("easy"), 1, {}).history.value_or(History());
  EXPECT_THAT(history.last_jobs.at(0).why, HasSubstr("Only 1 of 10 nodes can hold it"));
}

TEST(LastJobs, AreAmongTheTimelinesBarsAndSayWhereTheirTimeWent) {
  std::string csv = "job,submit,duration,estimate,cpu\nfirst,0,10,10,1\nlong,1,5000,500,1\n";
  for (int i = 0; i < 400; ++i) csv += "j" + std::to_string(i) + ",2,10,10,1\n";
  const Case input = given(csv, "clusters: [{name: c, nodes: [{cpu: 1}]}]");
  const History history =
      run_trial(input, parse_policy("late/shortest/best-fit"), 1, {}).history.value_or(History());
  ASSERT_EQ(history.last_jobs.size(), 1);
  EXPECT_EQ(history.last_jobs[0].span.job, 1);
  EXPECT_THAT(history.last_jobs[0].why,
              AllOf(HasSubstr("its estimate was 8.3 min"), HasSubstr("waited 66.8 min"),
                    HasSubstr("400 jobs behind it in the workload started first")));
  EXPECT_EQ(std::ranges::count(history.lanes, JobId{1}, &JobSpan::job), 1);
}

}  // namespace
}  // namespace fedsched
