// What must hold for every policy, on seeded random cases.
#include <rapidcheck.h>

#include "experiments/replay/trial.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/random_case.hpp"
#include "tests/support/referee.hpp"

namespace fedsched {
namespace {

/// Runs `property(case, policy, seed)` under each of the route's `policies_with`. RapidCheck shrinks a
/// failure.
void for_every_policy(const std::string& route,
                      const std::function<void(const Case&, const Policy&, std::uint64_t)>& property) {
  rc::detail::TestParams parameters;
  parameters.maxSuccess = 3;
  for (const std::string& name : policies_with(route)) {
    parameters.seed = stable_hash(name);
    const auto result = rc::detail::checkTestable(
        [&] {
          const auto seed = *rc::gen::resize(100, rc::gen::inRange<std::uint64_t>(0, 1'000'000));
          Case input = random_case(seed, *rc::gen::resize(100, rc::gen::inRange<std::size_t>(1, 25)));
          input.message_delay = *rc::gen::element<Time>(0, 0, 50'000, 7 * kSecond);
          if (name.ends_with("drs")) even_out_nodes(input.federation);
          property(input, policy_with_random_models(name, input.federation, seed), seed);
        },
        rc::detail::TestMetadata{name, name}, parameters);
    if (result.is<rc::detail::SuccessResult>()) continue;
    std::ostringstream message;
    rc::detail::printResultMessage(result, message);
    FAIL() << name << ": " << message.str();
  }
}

class AnyPolicy : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Route, AnyPolicy, testing::ValuesIn(all_routes()),
                         [](const auto& route) { return join(split(route.param, "-"), "_"); });

TEST_P(AnyPolicy, RunsEveryInstanceOnceInOrderWithoutOverCommitAndRepeatsItself) {
  for_every_policy(GetParam(), [](const Case& input, const Policy& policy, std::uint64_t seed) {
    const ReplayLog log = replay_log(input, policy, seed);
    RC_ASSERT(broken_rule(input, log) == "");
    RC_ASSERT_FALSE(log.runs != replay_log(input, policy, seed).runs);
  });
}

TEST_P(AnyPolicy, NeverBeatsTheLowerBounds) {
  for_every_policy(GetParam(), [](const Case& input, const Policy& policy, std::uint64_t seed) {
    const Metrics metrics = run_trial(input, policy, seed, {}).metrics;
    RC_ASSERT(metrics.makespan >= metrics.bounds.makespan - 1e-9);
    RC_ASSERT(metrics.mean_jct >= metrics.bounds.mean_jct - 1e-9);
  });
}

TEST_P(AnyPolicy, CannotSeeATrueDuration) {
  for_every_policy(GetParam(), [](const Case& input, const Policy& policy, std::uint64_t seed) {
    std::vector<fedsched::Run> before = replay_log(input, policy, seed).runs;
    if (before.empty()) return;
    // Nothing tells the two workloads apart until the task's first instance ends in the original.
    const fedsched::Run pick = before[before.size() / 2];
    const Time known = std::ranges::find_if(before, [&](const auto& run) {
                         return run.job == pick.job && run.task == pick.task;
                       })->end;
    Case changed = input;
    changed.workload.jobs[pick.job].durations[pick.task] += 1000 * kSecond;
    std::vector<fedsched::Run> after = replay_log(changed, policy, seed).runs;
    for (auto* runs : {&before, &after}) {
      std::erase_if(*runs, [&](const auto& run) { return run.start >= known; });
      for (auto& run : *runs) run.end = 0;
    }
    // Under `drs`, runs are logged as they end.
    const auto by_start = [](const auto& run) {
      return std::tuple(run.start, run.job, run.task, run.first_instance);
    };
    for (auto* runs : {&before, &after}) std::ranges::sort(*runs, {}, by_start);
    RC_ASSERT_FALSE(before != after);
  });
}

TEST_P(AnyPolicy, KeepsEveryRuleWhileAControllerMovesJobsAndParksNodes) {
  Counts all;
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    Case input = random_case((4 * seed) + 1, 24);
    input.message_delay = seed % 3 == 0 ? 7 * kSecond : 0;
    for (TraceJob& entry : input.workload.jobs) {
      entry.job.submit *= 10;
      for (Task& each : entry.job.tasks) each.not_before *= 10;
      for (Time& duration : entry.durations) duration *= 10;
    }
    const std::string name = GetParam() + "/" + order_registry()[seed % order_registry().size()].name +
                             "/best-fit+" + (seed % 5 == 0 ? "threshold" : "q-learning");
    const ReplayLog log = replay_log(input, policy_with_random_models(name, input.federation, seed), seed);
    ASSERT_EQ(broken_rule(input, log), "") << name << " on case " << seed;
    all += log.counts;
  }
  for (const Count action : {Count::kMigrated, Count::kNodesParked, Count::kNodesWoken})
    EXPECT_GT(all[action], 0);
}

TEST(Referee, CatchesEachKindOfFoul) {
  const Case input =
      case_of("job,task,submit,duration,instances,cpu,gpu,after\nj,a,5,10,2,2,0.6,\nj,b,5,10,1,1,0,a\n",
              {{cluster("x", {amount(4, 0, 2), amount(1)}), cluster("y", {amount(4)})}});
  const ReplayLog good = replay_log(input, parse_policy("first-fit"), 1);
  EXPECT_EQ(broken_rule(input, good), "");
  const auto after = [&](const std::function<void(std::vector<fedsched::Run>&)>& foul) {
    ReplayLog log = good;
    foul(log.runs);
    return broken_rule(input, log);
  };
  EXPECT_EQ(after([](auto& runs) { runs.pop_back(); }), "an instance never runs");
  EXPECT_EQ(after([](auto& runs) { runs[1].first_instance = 0; }), "an instance runs twice");
  EXPECT_EQ(after([](auto& runs) { --runs[0].start, --runs[0].end; }),
            "a task starts before it is submitted");
  EXPECT_EQ(after([](auto& runs) { --runs[2].start, --runs[2].end; }),
            "a task starts before its parent ends");
  EXPECT_EQ(after([](auto& runs) { runs[2].cluster = 1; }), "a job runs in two clusters");
  EXPECT_EQ(after([](auto& runs) { runs[1].devices = runs[0].devices; }), "a GPU device is over-committed");
  EXPECT_EQ(after([](auto& runs) { runs[2].node = 7; }), "a node is over-committed");
  ReplayLog parked = good;
  parked.extra.power = {{6 * kSecond, 0, 0, true}};
  EXPECT_EQ(broken_rule(input, parked), "a node runs something while it is parked or booting");
}

}  // namespace
}  // namespace fedsched
