// How the core uses room, under every registered route, order and placer, on seeded random cases.
#include <map>
#include <set>

#include "tests/support/every_policy.hpp"
#include "tests/support/plain_cluster.hpp"

namespace fedsched {
namespace {

bool may_delay_any_job(const std::string& route) { return route.starts_with("rlsk") || route == "imported"; }

Time start_of(const ReplayLog& log, const Case& input, const std::string& name) {
  const auto is_named = [&](const Run& run) { return input.workload.jobs[run.job].job.name == name; };
  return std::ranges::find_if(log.runs, is_named)->start;
}

/// The clusters' nodes after all that happens at `time`.
std::vector<PlainNodes> nodes_at(Time time, const Case& input, const ReplayLog& log) {
  std::vector<PlainNodes> clusters;
  std::ranges::transform(input.federation.clusters, std::back_inserter(clusters), empty_nodes);
  for (const Run& run : log.runs) {
    for (std::int32_t i = 0; i < run.count && run.start <= time && time < run.end; ++i)
      clusters[run.cluster][run.node].change(input.workload.jobs[run.job].job.tasks[run.task].demand,
                                             run.devices, 1);
  }
  return clusters;
}

/// Jobs of one task, some of them gangs, on nodes with and without GPUs.
Case mixed_case(Random& random) {
  Case input = on_clusters(2 + random.below(2));
  input.federation.clusters[0] = cluster("c0", {amount(4, 8, 2), amount(4, 8), amount(8, 8, 2)});
  for (int i = 0; i < 24; ++i) {
    Task only = task(amount(whole(random, 1, 3), 1, random.below(4) == 0 ? 1 : 0), up_to(random, 2),
                     whole(random, 5, 80));
    only.gang = random.below(2) == 0;
    add_job(input, whole(random, 0, 60), whole(random, 10, 60), only);
  }
  return input;
}

TEST_P(EveryPolicy, DecidesTheSameIfAllJobsHaveOnePriorityOrOneQueue) {
  const auto make = [](Random& random) {
    Case input = ruled_case(random.next() >> 32, 16);
    input.federation.rules.queues.clear();
    for (TraceJob& entry : input.workload.jobs) {
      entry.job.priority = 0;
      entry.job.queue = kDefaultQueue;
    }
    return input;
  };
  check(make, [](const Case& input, const Policy& policy, std::uint64_t seed) {
    Case alike = input;
    for (TraceJob& entry : alike.workload.jobs) {
      if (seed % 3 != 0) entry.job.priority = seed % 2 == 0 ? 1 : -7;
      if (seed % 3 != 1) entry.job.queue = "team";
    }
    EXPECT_TRUE(replay_log(input, policy, seed).runs == replay_log(alike, policy, seed).runs);
  });
}

TEST_P(EveryPolicy, LeavesNoRoomIdleWithoutNamingWhatNeedsItIfItBindsLate) {
  const auto make = [](Random& random) {
    Case input = mixed_case(random);
    if (random.below(2) == 0)
      input.federation.rules.queues = {{"capped", 1, {8 * kCore, kUnlimited, kUnlimited}}};
    for (TraceJob& entry : input.workload.jobs) {
      entry.job.priority = random.below(5) == 0 ? 1 : 0;
      if (random.below(4) == 0) entry.job.queue = "capped";
    }
    return input;
  };
  const std::set<std::string> late = {"late", "best-fit", "first-fit", "learned"};
  std::map<std::string, int> named;
  check(
      make,
      [&](const Case& input, const Policy& policy, std::uint64_t seed) {
        ASSERT_EQ(policy.make_router(seed, input.federation.clusters.size())->binding() == Binding::kLate,
                  late.contains(policy.route));
        if (!late.contains(policy.route)) return;
        std::vector<Time> moments;
        for (Time time = 5 * kSecond; time < 150 * kSecond; time += 10 * kSecond) moments.push_back(time);
        const ReplayLog log = replay_log(input, policy, seed, moments);
        for (const auto& [time, id, reason] : log.extra.waits) {
          const Job& job = input.workload.jobs[id].job;
          const auto fits = [&](const PlainNodes& nodes) {
            return has_room(nodes, job.tasks[0], job.tasks[0].unit());
          };
          if (start_of(log, input, job.name) <= time ||
              std::ranges::none_of(nodes_at(time, input, log), fits))
            continue;
          ASSERT_THAT(reason.rule, testing::AnyOf("reservation", "quota", "backlog"))
              << job.name << " at " << time << ": " << reason.text;
          ++named[reason.rule];
        }
      },
      /*cases=*/3);
  EXPECT_EQ(named.size(), late.contains(GetParam()) ? 3 : 0);
}

// A gang of high priority waits long for the GPU nodes. A job of middle priority wants a whole CPU node,
// while small ones of low priority keep coming.
TEST_P(EveryPolicy, ReservesInEachPoolWhateverAnotherWaitsFor) {
  const auto make = [](Random& random) {
    Case input = on_clusters(0);
    input.federation.clusters.push_back(cluster("c", {amount(1, 8, 2), amount(1, 8, 2), amount(4, 8)}));
    add_job(input, 0, 5000, task(amount(1, 1, 1), 1, 5000));
    Task gang = task(amount(1, 1, 2), 2, 100);
    gang.gang = true;
    add_job(input, 1, 100, gang).priority = 2;
    for (int i = 0; i < 12; ++i) add_job(input, 30 * i, 60, task(amount(2), 1, 60));
    Job& wide = add_job(input, 60 + whole(random, 1, 29), 10, task(amount(4), 1, 10));
    wide.priority = 1;
    wide.name = "wide";
    return input;
  };
  check(make, [](const Case& input, const Policy& policy, std::uint64_t seed) {
    if (may_delay_any_job(policy.route)) return;
    EXPECT_EQ(start_of(replay_log(input, policy, seed), input, "wide"), 120 * kSecond);
  });
}

// Each cluster has half of its cores taken until a time of its own. The estimates of the work say nothing of
// which is free first, since that one has the most.
TEST_P(EveryPolicy, ReservesWhereRoomComesSoonestIfItBindsLate) {
  const auto make = [](Random& random) {
    Case input = on_clusters(3);
    const std::size_t soonest = random.below(3);
    for (std::size_t i = 0; i < 3; ++i) {
      const double length = i == soonest ? 1000 : 1500;
      add_job(input, 0, length, task(amount(i == soonest ? 3 : 1), i == soonest ? 2 : 1, length))
          .allowed_clusters = {"c" + std::to_string(i)};
    }
    Task gang = task(amount(4), 2, 100);
    gang.gang = true;
    Job& wide = add_job(input, 10, 100, gang);
    wide.priority = 1;
    wide.name = "wide";
    for (int i = 0; i < 16; ++i) add_job(input, 20, 9000, task(amount(1), 1, 9000));
    return input;
  };
  check(make, [](const Case& input, const Policy& policy, std::uint64_t seed) {
    if (policy.make_router(seed, 3)->binding() != Binding::kLate) return;
    EXPECT_EQ(start_of(replay_log(input, policy, seed), input, "wide"), 1000 * kSecond);
  });
}

TEST_P(EveryPolicy, GoesOnBackfillingBesideWorkThatOverruns) {
  const auto make = [](Random& random) {
    Case input = on_clusters(1);
    add_job(input, 0, 200'000, task(amount(1), 1, whole(random, 1, 600)));
    Task gang = task(amount(4), 2, 100);
    gang.gang = true;
    Job& wide = add_job(input, 60, 100, gang);
    wide.priority = 1;
    wide.name = "wide";
    // The later ones come when the wide job has long been starving.
    for (int i = 1; i < 12; ++i) add_job(input, 16'000 * i, 300, task(amount(2), 1, 300));
    return input;
  };
  check(make, [](const Case& input, const Policy& policy, std::uint64_t seed) {
    if (may_delay_any_job(policy.route)) return;
    const ReplayLog log = replay_log(input, policy, seed);
    EXPECT_EQ(start_of(log, input, "wide"), 200'000 * kSecond);
    for (const fedsched::Run& run : log.runs) {
      const Job& job = input.workload.jobs[run.job].job;
      EXPECT_TRUE(job.name == "wide" || run.start <= job.submit + (300 * kSecond)) << job.name;
    }
  });
}

// Small jobs of a higher priority come for ten days, and run ten times as long as they say.
TEST_P(EveryPolicy, LetsNoJobStarveByDefaultWhateverTheEstimates) {
  constexpr double kHour = 3600;
  const auto make = [&](Random& random) {
    Case input = on_clusters(1);
    for (int i = 0; i < 120; ++i)
      add_job(input, 2 * kHour * i, whole(random, 8, 10) * kHour, task(amount(1), 1, kHour)).priority = 1;
    Task gang = task(amount(4), 2, 100);
    gang.gang = true;
    add_job(input, kHour, 100, gang).name = "wide";
    return input;
  };
  check(make, [&](const Case& input, const Policy& policy, std::uint64_t seed) {
    if (policy.route == "rlsk") return;  // its delays of seconds would take long to replay over days
    EXPECT_LT(start_of(replay_log(input, policy, seed), input, "wide"), from_seconds(72 * kHour));
  });
}

TEST_P(EveryPolicy, RemembersWhichQueueHasHadTheFederation) {
  const auto make = [](Random& random) {
    Case input = on_clusters(1);
    const double length = whole(random, 20, 2000);
    for (int i = 0; i < 6; ++i) add_job(input, 0, length, task(amount(4), 2, length)).queue = "heavy";
    Job& newcomer = add_job(input, 1.5 * length, length, task(amount(4), 2, 2 * length));
    newcomer.queue = "light";
    newcomer.name = "newcomer";
    for (TraceJob& entry : input.workload.jobs) entry.job.tasks[0].gang = true;
    return input;
  };
  check(make, [](const Case& input, const Policy& policy, std::uint64_t seed) {
    if (may_delay_any_job(policy.route)) return;
    EXPECT_EQ(start_of(replay_log(input, policy, seed), input, "newcomer"),
              2 * input.workload.jobs[0].durations[0]);
  });
}

TEST_P(EveryPolicy, KeepsJobsWithoutGpusOffGpuNodesWhileOthersHaveRoom) {
  const auto make = [](Random& random) {
    Case input = on_clusters(1);
    input.federation.clusters.push_back(cluster("mixed", {amount(4, 8, 1), amount(4, 8)}));
    input.federation.clusters.push_back(cluster("gpus", {amount(4, 8, 1), amount(4, 8, 1)}));
    for (int i = 0; i < 12; ++i) add_job(input, whole(random, 0, 5), 1000, task(amount(1), 1, 1000));
    return input;
  };
  check(make, [](const Case& input, const Policy& policy, std::uint64_t seed) {
    for (const fedsched::Run& run : replay_log(input, policy, seed).runs)
      EXPECT_EQ(input.federation.clusters[run.cluster].groups[run.node].capacity.gpu, 0) << run.job;
  });
}

}  // namespace
}  // namespace fedsched
