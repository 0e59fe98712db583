// `as-ran`, the check of our model against it, and comparisons of several federations.
#include <nlohmann/json.hpp>

#include "experiments/compare/fidelity.hpp"
#include "experiments/compare/queue_changes.hpp"
#include "experiments/compare/verdicts.hpp"
#include "experiments/report/json.hpp"
#include "tests/support/builders.hpp"

namespace fedsched {
namespace {

class AsRan : public testing::Test {
 protected:
  Suite suite_of(const std::string& rows, std::vector<std::string> policies) {
    Suite suite;
    CaseSpec& input = suite.cases.emplace_back();
    input.workload = scratch_.write("w.csv", "job,submit,started,duration,cpu,queue\n" + rows);
    input.federation = nodes("now", 1, 4);
    suite.policies = std::move(policies);
    suite.seeds = 2;
    return suite;
  }

  std::string nodes(const std::string& name, int count, int cores) {
    return scratch_.write(name + ".yaml",
                          "clusters: [{name: c, nodes: [{price: 3.6, count: " + std::to_string(count) +
                              ", cpu: " + std::to_string(cores) + "}]}]");
  }

  static Comparison compared(const Suite& suite) {
    Comparison comparison = plan_comparison(suite, 1);
    run_comparison(comparison, {}, 1);
    return comparison;
  }

 private:
  Scratch scratch_;
};

TEST_F(AsRan, AHistoryThatTheNodesCannotHoldWinsNothing) {
  const Comparison comparison =
      compared(suite_of("a,0,0,1000,4,x\nb,0,0,1000,4,x\nc,0,0,1000,4,x\n", {"as-ran", "easy"}));
  EXPECT_THAT(recommend(comparison).text,
              AllOf(HasSubstr("Choose easy"), HasSubstr("No saving against as-ran")));
  EXPECT_THAT(judge_fidelity(comparison).value_or(FidelityVerdict()).text,
              HasSubstr("does not fit these nodes"));
}

TEST_F(AsRan, AFederationThatLeavesJobsOutWinsNothing) {
  Suite suite = suite_of("a,0,0,1000,4,x\nb,0,1000,10,1,x\n", {"easy"});
  suite.federations = {nodes("now", 1, 4), nodes("small", 1, 1)};
  const Comparison comparison = compared(suite);
  for (const BestPolicy& best : best_policies(comparison)) EXPECT_EQ(best.winner, "easy on now");
  EXPECT_THAT(recommend(comparison).text, Not(HasSubstr("The price")));
}

TEST_F(AsRan, IsTheBaselineAndHasTheHistorysOwnFiguresForTheJobsThatAReplayRuns) {
  const Comparison comparison = compared(
      suite_of("a,0,100,1000,4,x\nb,50,5000,200,4,y\nhuge,60,60,9000,99,y\n", {"least-load", "as-ran"}));
  EXPECT_EQ(comparison.baseline, 1);
  const Metrics& real = comparison.trial(0, 1, 0).metrics;
  EXPECT_EQ(real.jobs, 2);
  EXPECT_EQ(real.makespan, 5200);
  EXPECT_EQ(real.mean_wait, (100 + 4950) / 2);
  EXPECT_EQ(real.p90_wait, 4950);
  EXPECT_EQ(real.mean_jct, (1100 + 5150) / 2);
  EXPECT_NEAR(real.nodes.cost, 5.2, 1e-9);
}

TEST_F(AsRan, WarnsOnlyIfTheModelOfThePresentSchedulerIsFarFromIt) {
  const auto verdict = [&](const std::string& started) {
    return judge_fidelity(
               compared(suite_of("a,0,0,1000,4,\nb,0," + started + ",200,4,\n", {"as-ran", "learned"})))
        .value_or(FidelityVerdict());
  };
  EXPECT_EQ(verdict("1010").policy, "least-load");
  EXPECT_EQ(verdict("1010").modelled.mean, 500);
  EXPECT_FALSE(verdict("1010").is_far);
  EXPECT_TRUE(verdict("9000").is_far);
  EXPECT_THAT(verdict("9000").text, HasSubstr("drains, limits and reservations"));
}

TEST_F(AsRan, IsRefusedWithoutRealStartsOrOnceTheJobsHaveBeenMoved) {
  EXPECT_THAT(input_error([&] { compared(suite_of("a,0,,10,1,\n", {"as-ran"})); }), HasSubstr("`started`"));
  EXPECT_THAT(input_error([&] { compared(suite_of("a,9,5,10,1,\n", {"as-ran"})); }), HasSubstr("line 2"));
  Suite faster = suite_of("a,0,5,10,1,\n", {"as-ran"});
  faster.cases.front().selection.load_scale = 2;
  EXPECT_THAT(input_error([&] { compared(faster); }), HasSubstr("--load-scale"));
  EXPECT_THAT(input_error([] { parse_policy("as-ran"); }), HasSubstr("cannot decide"));
}

TEST_F(AsRan, FederationsAreCrossedWithPoliciesAndTheQueuesThatLoseAreNamed) {
  Suite suite =
      suite_of("wide,0,0,1000,4,big\na,0,1000,100,1,small\nb,0,1000,100,1,small\n", {"as-ran", "least-load"});
  suite.federations = {nodes("now", 1, 4), nodes("more", 2, 4), nodes("narrow", 2, 2)};
  const Comparison comparison = compared(suite);
  ASSERT_EQ(comparison.policies.size(), 4);
  EXPECT_EQ(comparison.label(2), "least-load on more");
  EXPECT_EQ(comparison.trial(0, 2, 1).metrics.mean_wait, 0);
  EXPECT_THAT(
      describe_losers(comparison),
      ElementsAre("With least-load on more, no queue loses.", "With least-load on now, no queue loses.",
                  "With least-load on narrow, 1 of 2 queues loses: big (1 job cannot run)."));
  const nlohmann::json results = nlohmann::json::parse(results_json(comparison));
  EXPECT_EQ(results.at("recommendation").at("federation").get<std::string>(), "more");
  EXPECT_EQ(results.at("runs").size(), 8);
}

}  // namespace
}  // namespace fedsched
