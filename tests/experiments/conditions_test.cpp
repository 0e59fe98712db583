// These tests cover the settings that make a replay less kind, and what a selection says it has left out.
#include <fmt/format.h>

#include <numeric>

#include "tests/support/builders.hpp"
#include "tests/support/random_case.hpp"
#include "tests/support/scenario.hpp"

namespace fedsched {
namespace {

constexpr const char* kFourCores = "clusters: [{name: c, nodes: [{cpu: 4}]}]";

/// Loads a workload with flags such as {"start-delay", "10s"}.
Case with_flags(const std::string& csv, const std::map<std::string, std::string>& flags) {
  const Scratch scratch;
  CaseSpec spec;
  spec.workload = scratch.write("w.csv", csv);
  spec.federation = scratch.write("f.yaml", kFourCores);
  for (const auto& group : {selection_options(), knowledge_options(), condition_options()}) {
    for (const CaseOption& option : group) {
      if (flags.contains(option.name)) option.set(spec, flags.at(option.name));
    }
  }
  return load_case(spec);
}

double deviation_of_logs(const std::vector<double>& values) {
  double sum = 0;
  double squares = 0;
  for (const double value : values) {
    sum += std::log(value);
    squares += std::log(value) * std::log(value);
  }
  const auto count = static_cast<double>(values.size());
  return std::sqrt((squares / count) - (sum * sum / count / count));
}

TEST(EstimateNoise, HasTheSigmaThatIsAskedForAndReplacesGivenEstimates) {
  std::string csv = "job,duration,estimate,cpu\n";
  for (int i = 0; i < 1000; ++i) csv += fmt::format("j{},100,100,1\n", i);
  std::vector<double> estimates;
  for (const JobPtr& each : make_replay_input(with_flags(csv, {{"estimate-noise", "1.5"}}), 1).jobs)
    estimates.push_back(to_seconds(each->tasks[0].estimate));
  EXPECT_NEAR(deviation_of_logs(estimates), 1.5, 0.1);
  EXPECT_THAT(input_error([&] { with_flags(csv, {{"estimate-noise", "1"}, {"estimates", "none"}}); }),
              HasSubstr("does nothing"));
  EXPECT_THAT(input_error([&] { with_flags(csv, {{"estimate-noise", "50"}}); }), HasSubstr("from 0 to 5"));
}

TEST(InstanceSpread, KeepsEachTasksWorkAndIsTheSameForEveryPolicy) {
  const Case input = with_flags(
      "job,duration,cpu,instances,gang\nsweep,100,1,1000,false\nmpi,100,1,4,true\nsingle,100,1,1,false\n",
      {{"instance-spread", "0.5"}});
  const auto durations = [&](const char* policy, std::uint64_t seed) {
    std::vector<double> seconds(1000);
    for (const fedsched::Run& run : replay_log(input, parse_policy(policy), seed).runs) {
      if (run.job == 0)
        seconds.at(static_cast<std::size_t>(run.first_instance)) = to_seconds(run.end - run.start);
      EXPECT_TRUE(run.job == 0 || run.end - run.start == 100 * kSecond);
    }
    return seconds;
  };
  const std::vector<double> seconds = durations("learned", 1);
  EXPECT_NEAR(deviation_of_logs(seconds), 0.5, 0.04);
  EXPECT_NEAR(std::reduce(seconds.begin(), seconds.end()), 100'000, 0.01);
  EXPECT_EQ(durations("least-load", 1), seconds);
  EXPECT_NE(durations("learned", 2), seconds);
}

TEST(StartDelay, HoldsTheRoomBeforeEachRun) {
  const Case input = with_flags("job,duration,cpu\na,100,4\nb,100,4\n", {{"start-delay", "10s"}});
  const ReplayLog log = replay_log(input, parse_policy("first-fit"), 1);
  ASSERT_EQ(log.runs.size(), 2);
  EXPECT_EQ(std::pair(log.runs[0].start, log.runs[0].end), std::pair(10 * kSecond, 110 * kSecond));
  EXPECT_EQ(std::pair(log.runs[1].start, log.runs[1].end), std::pair(120 * kSecond, 220 * kSecond));
}

TEST(LeftOut, CountsTheJobsAndTheWorkThatASelectionDrops) {
  const std::string csv =
      "job,submit,duration,cpu,instances\na,0,10,1,1\nbig,1,10,1,6\nb,2,10,1,1\nlate,3,10,1,2\n";
  const auto text = [&](const std::map<std::string, std::string>& flags) {
    return describe_left_out(with_flags(csv, flags).workload);
  };
  EXPECT_EQ(text({}), "");
  EXPECT_EQ(text({{"max-instances", "2"}, {"load-scale", "2"}}), "1 of 4 jobs, with 60.0% of the work");
  EXPECT_EQ(text({{"max-instances", "2"}, {"jobs", "2"}}),
            "2 of 4 jobs, with 80.0% of the work; between the first job that is kept and the last, 1 of 3 "
            "jobs, with 75.0% of the work");
}

TEST(GeneratedSites, HaveHabitsRoundLimitsGangsHeavyTailsAndDailyCycles) {
  std::vector<double> durations;
  std::vector<double> slack;
  std::array<int, 2> by_daylight{};
  int gangs = 0;
  int repeats = 0;
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    const SyntheticCase made = generate_case(Family::kSite, seed);
    std::map<std::string, Task> last;
    for (const auto& [each, times, real_runs] : made.workload.jobs) {
      const Task& only = each.tasks[0];
      ASSERT_EQ(only.estimate % (300 * kSecond), 0);
      ASSERT_LE(only.instances, made.federation.clusters[0].groups[0].count);
      durations.push_back(to_seconds(times[0]));
      slack.push_back(to_seconds(only.estimate) / to_seconds(times[0]));
      const Time hour = each.submit / (3600 * kSecond) % 24;
      ++by_daylight.at(hour >= 8 && hour < 20 ? 1 : 0);
      gangs += only.is_in_gang() ? 1 : 0;
      const Task before = std::exchange(last[each.user], only);
      repeats += before.estimate == only.estimate && before.demand == only.demand &&
                         before.instances == only.instances
                     ? 1
                     : 0;
    }
  }
  const auto count = static_cast<double>(durations.size());
  EXPECT_GT(deviation_of_logs(durations), 2);
  EXPECT_NEAR(deviation_of_logs(slack), 2.3, 0.7);
  EXPECT_GT(by_daylight[1], 2 * by_daylight[0]);
  EXPECT_GT(gangs / count, 0.1);
  EXPECT_NEAR(repeats / count, 0.75, 0.2);
}

}  // namespace
}  // namespace fedsched
