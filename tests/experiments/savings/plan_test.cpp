// The search for the cheapest federation that meets a target.
#include "experiments/plan/plan.hpp"

#include <fmt/format.h>

#include "experiments/report/plan_report.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/scenario.hpp"

namespace fedsched {
namespace {

/// `count` jobs of four cores and an hour, at once.
std::string hour_jobs(int count, const std::string& gpus = "0") {
  std::string rows;
  for (int i = 0; i < count; ++i) rows += fmt::format("j{0}-{1},0,1h,1h,4,{0}\n", gpus, i);
  return rows;
}

Plan planned(const std::string& rows, const std::string& groups, const std::string& target,
             const std::vector<std::string>& policies = {"easy"}, std::size_t threads = 1) {
  Plan plan;
  plan.input = given("job,submit,duration,estimate,cpu,gpu\n" + rows,
                     "clusters: [{name: c, nodes: [" + groups + "]}]");
  plan.targets = {parse_target(target)};
  for (const std::string& name : policies) plan.policies.push_back({parse_policy(name)});
  run_plan(plan, threads, {[] {}, [](std::int64_t /*replays*/) {}});
  return plan;
}

std::string planned_counts(const Plan& plan) {
  std::vector<std::string> counts;
  for (const std::vector<std::string>& row : counts_table(plan)) counts.push_back(row[2]);
  return join({counts.begin() + 1, counts.end()}, ", ");
}

TEST(Plan, FindsTheFewestNodesFromAboveAndFromBelow) {
  for (const char* count : {"1", "7", "500"})
    EXPECT_EQ(planned_counts(
                  planned(hour_jobs(21), std::string("{cpu: 4, count: ") + count + "}", "worst_wait=2h")),
              "7");
  EXPECT_EQ(planned_counts(planned(hour_jobs(21), "{cpu: 4}", "makespan=1h")), "21");
}

TEST(Plan, TradesDearNodesForCheapOnesAndKeepsThoseThatSomeJobsNeed) {
  const std::string groups =
      "{name: small, cpu: 4, count: 20, price: 1}, {name: big, cpu: 16, count: 1, price: 2},"
      "{name: gpu, cpu: 4, gpu: 1, count: 5, price: 10}";
  EXPECT_EQ(planned_counts(planned(hour_jobs(16) + hour_jobs(1, "1"), groups, "worst_wait=0")), "0, 4, 1");
}

TEST(Plan, LeavesAGroupWithoutAPriceAsItIs) {
  EXPECT_EQ(
      planned_counts(planned(hour_jobs(8), "{name: own, cpu: 4, count: 3}, {name: new, cpu: 4, price: 1}",
                             "worst_wait=0")),
      "3, 5");
}

TEST(Plan, RentsNodesForAPeakAndOwnsThemForASteadyLoad) {
  const std::string groups =
      "{name: own, cpu: 4, count: 6, price: 1}, {name: rent, cpu: 4, min_count: 0, count: 2, price: 3}";
  EXPECT_EQ(planned_counts(planned("steady,0,100h,100h,4,0\n" + hour_jobs(5), groups, "worst_wait=5m")),
            "1, 0 to 5");
}

TEST(Plan, SaysHowManyNodesTheBetterPolicyIsWorthOnAnyNumberOfThreads) {
  std::string rows = hour_jobs(4);
  for (int i = 0; i < 36; ++i) rows += "brief" + std::to_string(i) + ",0,10,10,4,0\n";
  const std::vector<std::string> policies = {"least-load", "late/shortest/best-fit"};
  const Plan plan = planned(rows, "{cpu: 4, count: 3}", "p90_wait=10m", policies);
  EXPECT_THAT(plan_verdicts(plan), ElementsAre(HasSubstr("run late/shortest/best-fit on 1 node."),
                                               HasSubstr("is worth 4 nodes against least-load")));
  EXPECT_EQ(plan_json(plan), plan_json(planned(rows, "{cpu: 4, count: 3}", "p90_wait=10m", policies, 2)));
}

TEST(Plan, SaysHowNearItCameToATargetThatNoFederationMeets) {
  const Plan plan = planned(hour_jobs(3), "{cpu: 4}", "mean_jct=30m");
  EXPECT_EQ(plan.best(), nullptr);
  EXPECT_THAT(plan_verdicts(plan), ElementsAre(HasSubstr("The nearest is a mean_jct of 60.0 min")));
  EXPECT_THAT(input_error([] { parse_target("p90_wiat=1h"); }), HasSubstr("did you mean 'p90_wait'"));
  EXPECT_THAT(input_error([] { parse_target("1h"); }), HasSubstr("FIGURE=TIME"));
}

}  // namespace
}  // namespace fedsched
