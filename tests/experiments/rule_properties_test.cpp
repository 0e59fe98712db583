// Each rule under every registered route, order and placer, on seeded random cases.
#include "common/base/random.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/every_policy.hpp"
#include "tests/support/random_case.hpp"
#include "tests/support/referee.hpp"

namespace fedsched {
namespace {

INSTANTIATE_TEST_SUITE_P(Route, EveryPolicy, testing::ValuesIn(all_routes()),
                         [](const auto& route) { return join(split(route.param, "-"), "_"); });

Case with_every_rule(Random& random) {
  Case input = ruled_case(random.next() >> 32, 1 + random.below(24));
  input.message_delay = random.below(3) == 0 ? 7 * kSecond : 0;
  return input;
}

// The referee also sees that every job ends, so no two gangs deadlock.
TEST_P(EveryPolicy, KeepsGangsConstraintsAndQuotasAndRunsLostInstancesAgain) {
  std::size_t lost = 0;
  check(
      with_every_rule,
      [&](const Case& input, const Policy& policy, std::uint64_t seed) {
        const ReplayLog log = replay_log(input, policy, seed);
        EXPECT_EQ(broken_rule(input, log), "");
        lost += log.extra.lost.size();
      },
      4);
  EXPECT_GT(lost, 0);
}

TEST_P(EveryPolicy, KeepsThemUnderAController) {
  check(with_every_rule, [](const Case& input, const Policy& policy, std::uint64_t seed) {
    const Policy controlled = policy_with_random_models(
        policy.name + (seed % 4 == 0 ? "+threshold" : "+q-learning"), input.federation, seed);
    EXPECT_EQ(broken_rule(input, replay_log(input, controlled, seed)), "");
  });
}

TEST_P(EveryPolicy, HasAReasonForEveryWaitingJobAndAskingChangesNothing) {
  const std::vector<Time> moments = {0, 12 * kSecond, 30 * kSecond, 77 * kSecond};
  check(with_every_rule, [&](const Case& input, const Policy& policy, std::uint64_t seed) {
    const ReplayLog log = replay_log(input, policy, seed, moments);
    EXPECT_TRUE(log.runs == replay_log(input, policy, seed).runs);
    std::set<std::pair<Time, JobId>> explained;
    for (const auto& [time, job, reason] : log.extra.waits) {
      explained.emplace(time, job);
      EXPECT_GT(reason.text.size(), 20);
      EXPECT_THAT(reason.text, Not(HasSubstr("its turn has not come")));
    }
    for (const fedsched::Run& run : log.runs) {
      if (std::ranges::count(log.extra.lost, run.job, &fedsched::Run::job) > 0) continue;
      for (const Time time : moments) {
        const bool waits = input.workload.jobs[run.job].job.submit <= time && time < run.start;
        EXPECT_TRUE(!waits || explained.contains({time, run.job})) << "job " << run.job << " at " << time;
      }
    }
  });
}

TEST_P(EveryPolicy, StartsNothingWhileAJobOfHigherPriorityWaits) {
  const auto make = [](Random& random) {
    Case input = on_clusters(1);
    for (int i = 0; i < 30; ++i) {
      const Task only = task(amount(2, 1), up_to(random, 9), whole(random, 1, 40));
      add_job(input, 10 * whole(random, 0, 12), 5 * whole(random, 1, 4), only).priority =
          up_to(random, 4) - 2;
    }
    return input;
  };
  check(make, [](const Case& input, const Policy& policy, std::uint64_t seed) {
    const ReplayLog log = replay_log(input, policy, seed);
    for (const fedsched::Run& low : log.runs) {
      for (const fedsched::Run& high : log.runs) {
        const Job& waiting = input.workload.jobs[high.job].job;
        if (waiting.priority <= input.workload.jobs[low.job].job.priority) continue;
        ASSERT_FALSE(waiting.submit < low.start && low.start < high.start)
            << low.job << " passes " << high.job;
      }
    }
  });
}

TEST_P(EveryPolicy, GivesFreeClustersToTheHigherPriorityFirst) {
  const auto make = [](Random& random) {
    Case input = on_clusters(3);
    for (int i = 0; i < 60; ++i)
      add_job(input, 0, 100, task(amount(4), 1, whole(random, 1, 200))).priority = i % 2;
    return input;
  };
  check(make, [](const Case& input, const Policy& policy, std::uint64_t seed) {
    // The 30 urgent jobs take five rounds of 100 s. A route that binds early may spread them unevenly by one.
    for (const fedsched::Run& run : replay_log(input, policy, seed).runs)
      EXPECT_TRUE(run.job % 2 == 1 || run.start >= 400 * kSecond) << run.job << " starts at " << run.start;
  });
}

// Queue `cores` wants CPU and queue `bytes` memory, so shares of 2 to 1 are four instances against one.
TEST_P(EveryPolicy, SharesByWeightAndDominantResourceAndLendsWhatIsIdle) {
  const auto make = [](Random& random) {
    Case input = on_clusters(2);
    input.federation.rules.queues = {{"cores", 2}, {"bytes", 1}};
    for (int i = 0; i < 60; ++i) {
      const bool cores = i < 40;
      const Task only =
          task(cores ? amount(0.125, 0.0625) : amount(0.25, 0.5), cores ? 48 : 64, whole(random, 1, 40));
      add_job(input, 0, whole(random, 8, 12), only).queue = cores ? "cores" : "bytes";
    }
    return input;
  };
  check(make, [](const Case& input, const Policy& policy, std::uint64_t seed) {
    const ReplayLog log = replay_log(input, policy, seed);
    const auto share = [&](bool cores, Time from, Time until) {
      Amounts held;
      for (const fedsched::Run& run : log.runs) {
        const Time overlap = std::min(run.end, until) - std::max(run.start, from);
        if ((run.job < 40) == cores && overlap > 0)
          held +=
              to_amounts(input.workload.jobs[run.job].job.tasks[0].demand * run.count) * to_seconds(overlap);
      }
      return dominant_share(held, input.federation.capacity()) / to_seconds(until - from);
    };
    // Nothing is stopped, so the shares settle once the first instances have ended.
    EXPECT_NEAR(share(true, 12 * kSecond, 100 * kSecond) / share(false, 12 * kSecond, 100 * kSecond), 2, 0.4);
    double most = 0;
    for (Time from = 200 * kSecond; from < 500 * kSecond; from += 20 * kSecond)
      most = std::max(most, share(false, from, from + kSecond));
    EXPECT_GE(most, 0.5) << "its own share is a third";
  });
}

// Small jobs of a higher priority keep coming, and their estimates are from none to ten times too short or
// long.
TEST_P(EveryPolicy, StartsAnOvertakenJobWithinItsMaxWaitWhateverTheEstimates) {
  constexpr double kMaxWait = 60;
  constexpr double kLongestEstimate = 100;
  constexpr double kLongestRun = 30;
  const auto make = [&](Random& random) {
    Case input = on_clusters(1 + random.below(2));
    input.federation.rules.max_wait = from_seconds(kMaxWait);
    const std::int32_t priority = up_to(random, 2) - 1;
    const double understated = random.below(2) == 0 ? 0 : 1;
    for (int second = 0; second < 400; ++second) {
      const Task small = task(amount(1), 1, random.below(3) == 0 ? whole(random, 1, 100) * understated : 2);
      add_job(input, second, whole(random, 15, 30), small).priority = priority;
    }
    Task wide = random.below(2) == 0 ? task(amount(4), 1, 500) : task(amount(1), 8, 500);
    wide.gang = true;
    add_job(input, 30.5, 10, wide).name = "wide";
    return input;
  };
  check(make, [&](const Case& input, const Policy& policy, std::uint64_t seed) {
    const ReplayLog log = replay_log(input, policy, seed);
    const JobId wide = 31;
    ASSERT_EQ(input.workload.jobs[wide].job.name, "wide");
    Time overtaken = kNever;
    for (const fedsched::Run& run : log.runs)
      overtaken = std::min(overtaken, run.job > wide ? run.start : kNever);
    // The earlier jobs, which are at most 31, may starve too and go first.
    const Time earlier = from_seconds(4 * kLongestRun);
    EXPECT_LE(std::ranges::find(log.runs, wide, &fedsched::Run::job)->start,
              overtaken + earlier + from_seconds(kMaxWait + kLongestEstimate + kLongestRun));
  });
}

TEST_P(EveryPolicy, RunsAJobWhereItPrefersWhileThereIsRoom) {
  const auto make = [](Random& random) {
    Case input = on_clusters(3);
    for (int i = 0; i < 8; ++i)
      add_job(input, whole(random, 0, 3), 100, task(amount(1))).preferred_clusters = {"c1"};
    return input;
  };
  check(make, [](const Case& input, const Policy& policy, std::uint64_t seed) {
    EXPECT_THAT(replay_log(input, policy, seed).runs,
                AllOf(testing::SizeIs(8), Each(testing::Field(&fedsched::Run::cluster, 1))));
  });
}

}  // namespace
}  // namespace fedsched
