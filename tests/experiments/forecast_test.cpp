// These tests cover the forecasts of start times, and prove that neither they nor a policy see the future.
#include <fmt/format.h>

#include "tests/support/builders.hpp"
#include "tests/support/plain_scheduler.hpp"
#include "tests/support/random_case.hpp"
#include "tests/support/scenario.hpp"
#include "tests/support/sharing_case.hpp"

namespace fedsched {
namespace {

ReplayLog with_forecasts(const Case& input, const std::string& policy) {
  ReplayInput replay = make_replay_input(input, 1);
  replay.needs.forecasts = true;
  return whole_log(replay, parts_of(parse_policy(policy), 1));
}

Case site(std::uint64_t seed, std::size_t jobs) {
  SyntheticCase made = generate_case(Family::kSite, seed);
  made.workload.jobs.resize(jobs);
  return {"", std::move(made.workload), std::move(made.federation), false, Estimates::kGiven};
}

TEST(Forecasts, AreExactWhereEstimatesAreAndNothingElseComes) {
  const Case input = given(
      "job,submit,duration,estimate,cpu\na,100,1000,1000,4\nb,110,500,500,4\nc,120,700,700,4\nhuge,130,1,1,"
      "9\n",
      "clusters: [{name: c, nodes: [{cpu: 4}]}]");
  for (const char* policy : {"learned", "easy", "least-load"}) {
    const ReplayLog log = with_forecasts(input, policy);
    const std::vector<StartForecast>& forecasts = log.extra.forecasts;
    ASSERT_EQ(forecasts.size(), 3) << policy;
    EXPECT_EQ(forecasts[0], (StartForecast{0, 100 * kSecond, 100 * kSecond}));
    EXPECT_EQ(forecasts[1].likely, 1100 * kSecond) << policy;
    EXPECT_EQ(forecasts[2].likely, std::ranges::find(log.runs, 2U, &fedsched::Run::job)->start) << policy;
    EXPECT_GT(forecasts[2].bound, forecasts[2].likely);
  }
}

// Packed anew, the two running jobs would leave a whole node free.
TEST(Forecasts, KnowInWhichPiecesTheRoomIsLeft) {
  const Case input = given(
      "job,submit,duration,estimate,cpu\na,0,1000,1000,2\ngone,1,5,5,2\nb,2,2000,2000,2\nwide,20,1,1,4\n",
      "clusters: [{name: c, nodes: [{count: 2, cpu: 4}]}]");
  EXPECT_EQ(with_forecasts(input, "easy").extra.forecasts.back().likely, 1000 * kSecond);
}

TEST(Forecasts, GoByTheRunTimesSoFarAndNotByTheLimits) {
  std::string csv = "job,submit,duration,estimate,cpu,user\n";
  for (int i = 0; i <= 30; ++i) csv += fmt::format("j{},{},60,86400,4,ann\n", i, i < 30 ? 100 * i : 2910);
  const Case input = given(csv, "clusters: [{name: c, nodes: [{cpu: 4}]}]");
  EXPECT_NEAR(to_seconds(with_forecasts(input, "easy").extra.forecasts.back().likely), 2960, 1);
}

TEST(Forecasts, SayNothingOfAJobThatWaitsForAnOutage) {
  Case input =
      given("job,submit,duration,estimate,cpu\na,10,1,1,1\n", "clusters: [{name: c, nodes: [{cpu: 4}]}]");
  input.outages = {{0, std::nullopt, 0, 500 * kSecond}};
  EXPECT_THAT(with_forecasts(input, "learned").extra.forecasts,
              ElementsAre(StartForecast{0, kNever, kNever}));
}

TEST(Forecasts, ChangeNoScheduleAndCoverEveryJobUnderAllRules) {
  std::uint64_t seed = 0;
  for (const char* policy : {"learned", "least-load", "easy", "ray", "late/shortest/best-fit+threshold"}) {
    for (const Case& input : {random_case(++seed, 30), ruled_case(++seed, 30), sharing_case(++seed, 30)}) {
      SCOPED_TRACE(fmt::format("{} up to seed {}", policy, seed));
      const ReplayLog log = with_forecasts(input, policy);
      EXPECT_TRUE(log.runs == replay_log(input, parse_policy(policy), 1).runs);
      EXPECT_EQ(log.extra.forecasts.size() + log.refusals.size(), input.workload.jobs.size());
      for (const auto& [job, likely, bound] : log.extra.forecasts) {
        EXPECT_LE(input.workload.jobs[job].job.submit, likely);
        EXPECT_LE(likely, bound);
      }
    }
  }
}

TEST(Forecasts, HoldAboutNineTimesInTenOnSites) {
  double waited = 0;
  double held = 0;
  double near = 0;
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    const Case input = site(seed, 500);
    const ReplayLog log = with_forecasts(input, "learned");
    std::map<JobId, Time> starts;
    for (const fedsched::Run& run : log.runs) starts[run.job] = run.start;
    for (const auto& [job, likely, bound] : log.extra.forecasts) {
      const Time submit = input.workload.jobs[job].job.submit;
      if (starts[job] == submit) continue;
      ++waited;
      held += starts[job] <= bound ? 1 : 0;
      const double ratio = (to_seconds(likely - submit) + 600) / (to_seconds(starts[job] - submit) + 600);
      near += ratio > 0.5 && ratio < 2 ? 1 : 0;
    }
  }
  ASSERT_GT(waited, 200);
  EXPECT_NEAR(held / waited, 0.88, 0.09);
  EXPECT_GT(near / waited, 0.5);
}

/// What has been decided and forecast before a moment.
std::pair<std::vector<Start>, std::vector<StartForecast>> before(Time moment, const Case& input,
                                                                 ReplayLog log) {
  std::erase_if(log.runs, [&](const Run& run) { return run.start >= moment; });
  std::erase_if(log.extra.forecasts, [&](const StartForecast& each) {
    return input.workload.jobs[each.job].job.submit >= moment;
  });
  return {starts_of(log.runs), log.extra.forecasts};
}

TEST(TheFuture, ChangesNoEarlierDecisionOrForecast) {
  const Case input = site(2, 200);
  const Time moment = input.workload.jobs[150].job.submit;
  for (const char* policy : {"learned", "smallest-area", "easy-plus", "late/shortest/best-fit"}) {
    const ReplayLog log = with_forecasts(input, policy);
    Case other_future = input;
    Case other_past = input;
    for (const fedsched::Run& run : log.runs) {
      // A job that has begun must still last until the moment, but may end at any time after it.
      const Time shortest = std::max<Time>(moment - run.start, 0) + kSecond;
      const Time changed = run.job % 2 == 0 ? shortest : 50 * (run.end - run.start);
      (run.end > moment ? other_future : other_past).workload.jobs[run.job].durations[0] =
          run.end > moment ? changed : kSecond;
    }
    for (TraceJob& entry : other_future.workload.jobs) {
      if (entry.job.submit > moment) entry.job.user = "newcomer";
    }
    const ReplayLog changed = with_forecasts(other_future, policy);
    EXPECT_FALSE(starts_of(changed.runs) == starts_of(log.runs)) << policy;
    EXPECT_TRUE(before(moment, input, changed) == before(moment, input, log)) << policy;
    EXPECT_FALSE(before(moment, input, with_forecasts(other_past, policy)) == before(moment, input, log))
        << policy;
  }
}

}  // namespace
}  // namespace fedsched
