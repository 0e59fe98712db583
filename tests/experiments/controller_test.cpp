// Each action of a controller has a real effect, and energy follows.
#include "common/parse/federation_file.hpp"
#include "experiments/metrics/metrics_recorder.hpp"
#include "experiments/replay/replay.hpp"
#include "experiments/replay/trial.hpp"
#include "global/controllers/q_learning.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/random_case.hpp"

namespace fedsched {
namespace {

/// Clusters of so many 1-core nodes that draw 100 W idle and 300 W busy, and boot in a minute.
Federation federation(int clusters, int nodes) {
  Federation result;
  for (int i = 0; i < clusters; ++i)
    result.clusters.push_back(
        {"c" + std::to_string(i), {{"n", nodes, amount(1, 1), {}, 100, 300, 60 * kSecond}}});
  return result;
}

struct Controlled {
  /// `script` has the action for some moments, in seconds.
  Controlled(const Case& input, const char* policy, const std::map<int, Control>& script) {
    PolicyParts parts = parts_of(parse_policy(policy), 1);
    parts.controller = [&] {
      return make_q_controller(Settings::kPaper, [&](const Observation& observation) {
        seen.push_back(observation);
        const auto action = script.find(static_cast<int>(observation.now / kSecond));
        return static_cast<std::size_t>(action != script.end() ? action->second : Control::kNothing);
      });
    };
    MetricsRecorder recorder(input.workload, input.federation);
    replay_in_process(make_replay_input(input, 1), parts, [&](const ReplayLog& log) {
      recorder.add(log);
      std::ranges::copy(log.runs, std::back_inserter(runs));
    });
    metrics = recorder.metrics();
  }

  Metrics metrics;
  std::vector<fedsched::Run> runs;
  std::vector<Observation> seen;
};

constexpr double kJoules = 1 / 3.6e6;

TEST(Energy, IsIdleWattsForAllAndTheRestByTheReservedShare) {
  const Case input = case_of("job,duration,cpu\na,100,0.5\n", federation(1, 3));
  EXPECT_DOUBLE_EQ(run_trial(input, parse_policy("least-load"), 1, {}).metrics.energy_kwh,
                   ((3 * 100) + (0.5 * 200)) * 100 * kJoules);
}

TEST(Controller, ScaleDownParksAnEmptyNodeButNeverTheLast) {
  const Case input = case_of("job,submit,duration,cpu\na,0,1,0\nb,200,0,0\n", federation(1, 2));
  const Controlled run(input, "first-fit", {{30, Control::kScaleDown}, {60, Control::kScaleDown}});
  EXPECT_EQ(run.metrics.counts[Count::kNodesParked], 1);
  EXPECT_DOUBLE_EQ(run.metrics.energy_kwh, (200 + 30) * 100 * kJoules);
  EXPECT_THAT(run.seen.at(1).allowed, ElementsAre(true, false, false, true, false));
}

TEST(Controller, ScaleUpGivesRoomOnlyAfterTheBootDelay) {
  const Case input = case_of("job,submit,duration,cpu\na,0,500,1\nb,40,10,1\n", federation(1, 2));
  const Controlled run(input, "first-fit", {{30, Control::kScaleDown}, {90, Control::kScaleUp}});
  EXPECT_EQ(run.runs.at(0).start, 150 * kSecond);
  const Observation& waiting = run.seen.at(2);
  EXPECT_EQ(std::tuple(waiting.cpu, waiting.backlog, waiting.waited), std::tuple(1, 1, 50));
  EXPECT_DOUBLE_EQ(waiting.idle_joules, (90 + 30) * 100);
}

TEST(Controller, BalanceRoutesTheMostLoadedClustersUnstartedJobsAgain) {
  // c waits behind a, while b leaves the other cluster empty.
  const Case input = case_of("job,duration,cpu\na,500,1\nb,10,1\nc,10,1\n", federation(2, 1));
  EXPECT_EQ(Controlled(input, "least-load", {}).metrics.makespan, 510);
  const Controlled run(input, "least-load", {{30, Control::kBalance}});
  EXPECT_EQ(std::pair(run.runs.at(1).cluster, run.runs.at(1).start), std::pair(1U, 30 * kSecond));
  EXPECT_EQ(run.metrics.counts[Count::kRebalanced], 1);
}

TEST(Controller, MigrateRestartsRunningInstancesElsewhereKeepsFinishedOnesAndCountsTheLoss) {
  const Case input = case_of("job,duration,instances,cpu\na,25,3,1\n", federation(2, 1));
  const Controlled run(input, "least-load", {{30, Control::kMigrate}, {60, Control::kMigrate}});
  std::vector<std::tuple<int, ClusterId, double>> starts;
  starts.reserve(run.runs.size());
  for (const auto& each : run.runs)
    starts.emplace_back(each.first_instance, each.cluster, to_seconds(each.start));
  EXPECT_THAT(starts, ElementsAre(std::tuple(0, 0U, 0), std::tuple(1, 1U, 30), std::tuple(2, 1U, 55)));
  EXPECT_EQ(run.metrics.lost_work, 5);
  EXPECT_DOUBLE_EQ(run.metrics.energy_kwh, ((2 * 100 * 80) + (200 * (75 + 5))) * kJoules);
}

TEST(Controller, ClusterAutoscalerParksAfterTenCalmMinutesAndWakesWhatABurstNeeds) {
  const Case input =
      case_of("job,submit,duration,instances,cpu\na,0,2000,1,1\nb,1000,500,7,1\n", federation(1, 20));
  const Metrics metrics =
      run_trial(input, parse_policy("late/fifo/best-fit+cluster-autoscaler"), 1, {}).metrics;
  EXPECT_EQ(metrics.counts[Count::kNodesParked], 18);
  EXPECT_THAT(metrics.counts[Count::kNodesWoken], AllOf(testing::Ge(6), testing::Le(8)));
  EXPECT_EQ(metrics.mean_jct, (2000 + 20 + 60 + 500) / 2);
}

TEST(Controller, ThresholdParksAStepEachPeriodUntilTwoThirdsAreUsed) {
  const Case input = case_of("job,submit,duration,instances,cpu\na,0,2000,10,1\n", federation(1, 20));
  EXPECT_EQ(run_trial(input, parse_policy("late/fifo/best-fit+threshold"), 1, {})
                .metrics.counts[Count::kNodesParked],
            5);
}

TEST(Controller, WakesNodesWhereTheWorkWaitsAndOfTheKindThatItNeeds) {
  const auto last_start = [](const char* policy, const std::string& rows, const Federation& nodes) {
    const Case input = case_of("job,task,submit,duration,instances,cpu,gpu,after\n" + rows, nodes);
    Time latest = 0;
    for (const auto& run : replay_log(input, parse_policy(policy), 1).runs)
      latest = std::max(latest, run.start);
    return to_seconds(latest);
  };
  // In each, the work comes at 2,000 s, the controller sees it at 2,010 s, and nodes boot in a minute.
  EXPECT_EQ(last_start("least-load/fifo/best-fit+cluster-autoscaler",
                       "a,t,0,1,1,1,0,\nb,t,2000,900,16,1,0,\n", federation(4, 20)),
            2070);
  EXPECT_EQ(last_start("learned+cluster-autoscaler",
                       "a,t,0,9000,1,0.1,0,\nb,s,2000,1,1,0.1,0,\nb,t,2000,9,1,1,0,s\n", federation(1, 10)),
            2070);
  Federation mixed = federation(1, 100);
  mixed.clusters[0].groups.push_back({"gpu", 4, amount(1, 1, 1), {}, 100, 300, 60 * kSecond});
  for (const char* policy : {"least-load+cluster-autoscaler", "late/fifo/best-fit+cluster-autoscaler"})
    EXPECT_EQ(last_start(policy, "a,t,0,9000,1,0.1,1,\nb,t,2000,9,1,0.1,1,\n", mixed), 2070) << policy;
}

TEST(QTable, PrintsTheStatesThatTrainingMetInWords) {
  Layer table{control_state_count(), kControlNames.size(),
              std::vector(control_state_count() * kControlNames.size(), kUntried),
              std::vector<float>(kControlNames.size())};
  Observation busy;
  busy.cpu = 0.9;
  busy.backlog = 0.1;
  table.weights[(control_state(busy) * kControlNames.size()) + static_cast<std::size_t>(Control::kScaleUp)] =
      -0.25F;
  const auto rows = describe_q_table({kQLearning, {{kQTable, {{table}}}}, {}, ""});
  ASSERT_EQ(rows.size(), 2);
  EXPECT_THAT(rows[1], ElementsAre("over 80%", "0-80%", "0-50%", "0-25%", "0-100%", "scale up", "-", "-", "-",
                                   "-0.250", "-"));
}

}  // namespace
}  // namespace fedsched
