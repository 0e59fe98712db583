// A suite's figures and claims.
#include "experiments/report/study.hpp"

#include "tests/support/builders.hpp"

namespace fedsched {
namespace {

/// On one core, `shortest` gives a mean completion time of 25 s and `fifo` one of 35 s; with two, both give
/// 20 s.
Suite suite_with(const Scratch& scratch, const std::string& more) {
  scratch.write("w.csv", "job,duration,estimate,cpu\na,30,30,1\nb,10,10,1\n");
  return load_suite(scratch.write("s.yaml", R"(
policies: [&fifo late/fifo/best-fit, &shortest late/shortest/best-fit]
seeds: 2
cases:
  - {name: one, x: 1, workload: w.csv, federation: {clusters: [{name: c, nodes: [{cpu: 1}]}]}}
  - {name: two, x: 2, workload: w.csv, federation: {clusters: [{name: c, nodes: [{cpu: 2}]}]}}
)" + more));
}

Comparison run_with(const std::string& more) {
  const Scratch scratch;
  Comparison comparison = plan_comparison(suite_with(scratch, more), 1);
  run_comparison(comparison, {}, 1);
  return comparison;
}

TEST(Study, AClaimHoldsOrFailsByItsLimitsAndNamesTheStrongestHeuristic) {
  const std::vector<ClaimResult> found = check_claims(run_with(R"(claims:
  - {figure: mean_jct, policy: *shortest, against: *fifo, in: one, at_most: 0.75}
  - {figure: mean_jct, policy: *shortest, against: *fifo, at_most: 0.75}
  - {figure: mean_jct, policy: *fifo, against: *shortest, in: [one]}
  - {figure: nodes_woken, policy: *fifo, against: *shortest, at_least: 1})"));
  EXPECT_FALSE(found.at(3).ours || found[3].holds) << "a ratio to 0";
  EXPECT_NEAR(found.at(0).ours.value_or(Interval()).mean, 25.0 / 35, 1e-12);
  EXPECT_EQ(found[0].holds, true);
  EXPECT_NEAR(found.at(1).ours.value_or(Interval()).mean, std::sqrt(25.0 / 35), 1e-12);
  EXPECT_EQ(found[1].holds, false);
  EXPECT_EQ(found.at(2).holds, std::nullopt);
  EXPECT_EQ(found[2].strongest, "late/shortest/best-fit");
}

TEST(Study, PlotsEachFigureAlongItsAxis) {
  const std::vector<Plot> plots = study_plots(run_with("figures: [mean_jct, rlsk_utilization]\naxis: cores"));
  ASSERT_EQ(plots.size(), 2);
  EXPECT_EQ(plots[0].x, "cores");
  EXPECT_NEAR(plots[0].lines.at(0).points.at(0).second.mean, 35, 1e-9);
  // The work keeps two cores busy for 20 s at best, and b ends after 10.
  EXPECT_DOUBLE_EQ(plots[1].lines.at(0).points.at(1).second.mean, 0.75);
}

TEST(Study, RefusesNamesThatTheSuiteDoesNotHave) {
  const auto error = [](const std::string& more) {
    return input_error([&] { suite_with(Scratch(), more); });
  };
  EXPECT_THAT(error("figures: [makespam]"), HasSubstr("did you mean 'makespan'"));
  EXPECT_THAT(error("claims: [{figure: makespan, policy: ray, against: *fifo}]"),
              HasSubstr("unknown policy 'ray'"));
  EXPECT_THAT(error("train: [{policy: *fifo, for: three, on: itself}]"),
              HasSubstr("unknown family or case 'three'"));
  EXPECT_THAT(error("train: [{policy: *fifo, on: one}]"), HasSubstr("a list of cases, or the word itself"));
}

}  // namespace
}  // namespace fedsched
