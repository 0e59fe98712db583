// Pins every preset's schedule on generated cases, so that a change which should decide nothing differently
// can prove it. After a change that is meant to, `./dev goldens` renews tests/golden/schedules/.
#include <fmt/format.h>

#include <cstdlib>

#include "common/base/files.hpp"
#include "common/base/random.hpp"
#include "experiments/replay/trial.hpp"
#include "experiments/report/schedule_writer.hpp"
#include "tests/support/builders.hpp"
#include "tests/support/random_case.hpp"

namespace fedsched {
namespace {

constexpr std::uint64_t kGoldenSeed = 1;

/// The presets, then policies that have the routes, orders, placers and controllers which no preset has.
std::vector<std::string> golden_policies() {
  std::vector<std::string> names;
  for (const Preset& preset : presets()) names.push_back(preset.name);
  names.insert(names.end(), {"late/shortest/best-fit", "least-work/longest/weighted", "late/tetris/fgd",
                             "late/fifo/least-waste", "late/easy/best-fit-gpu", "least-load+threshold",
                             "learned+q-learning", "least-load+cluster-autoscaler",
                             "rlsk-mask/fifo/drs-greedy+q-mask", "imported/imported/imported+imported"});
  return names;
}

Case named(Case input, const std::string& name) {
  input.name = name;
  return input;
}

/// One of the generator's cases, cut to its first jobs so that a replay is quick.
Case family_case(const std::string& family) {
  constexpr std::size_t kMostJobs = 60;
  SyntheticCase generated = generate_case(parse_family(family), kGoldenSeed);
  if (generated.workload.jobs.size() > kMostJobs) generated.workload.jobs.resize(kMostJobs);
  return {family, std::move(generated.workload), std::move(generated.federation)};
}

std::vector<Case> golden_cases() {
  std::vector<Case> cases;
  std::ranges::transform(kFamilyNames, std::back_inserter(cases), family_case);
  for (std::uint64_t seed = 1; seed <= 4; ++seed)
    cases.push_back(named(random_case(seed, 40), fmt::format("plain-{}", seed)));
  for (std::uint64_t seed = 1; seed <= 12; ++seed)
    cases.push_back(named(ruled_case(seed, 40), fmt::format("rules-{}", seed)));
  for (Case input :
       {named(random_case(5, 40), "plain-delayed"), named(ruled_case(13, 40), "rules-delayed")}) {
    input.message_delay = 2 * kSecond;
    cases.push_back(std::move(input));
  }
  return cases;
}

/// The text of the `schedule.csv` that `fedsched replay` would write.
std::string schedule_csv(const Case& input, const Policy& policy) {
  const Scratch scratch;
  PendingFile file(scratch.path("schedule.csv"));
  ScheduleWriter writer(input, file);
  TrialOptions options;
  options.keep_history = false;
  options.observer = [&](const ReplayLog& log) { writer.add(log); };
  EXPECT_FALSE(run_trial(input, policy, kGoldenSeed, options).metrics.fell_back)
      << policy.name << " fell back to a heuristic on " << input.name;
  writer.flush();
  file.commit();
  return read_file(scratch.path("schedule.csv"));
}

/// The policy's name as GoogleTest and a file system both accept it.
std::string identifier_of(std::string policy) {
  std::ranges::replace_if(policy, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return policy;
}

class GoldenSchedules : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Policy, GoldenSchedules, testing::ValuesIn(golden_policies()),
                         [](const auto& policy) { return identifier_of(policy.param); });

TEST_P(GoldenSchedules, AreUnchanged) {
  // A preset runs with its shipped model, if it has one; a seed that 3 divides asks for that.
  constexpr std::uint64_t kModelSeed = 3;
  std::string hashes = "case rows hash\n";
  for (Case& input : golden_cases()) {
    if (GetParam() == "drs") even_out_nodes(input.federation);
    const std::string schedule =
        schedule_csv(input, GetParam() == "rlsk-ppo"
                                ? parse_policy(GetParam())
                                : policy_with_random_models(GetParam(), input.federation, kModelSeed));
    const auto rows = std::ranges::count(schedule, '\n') - 1;
    ASSERT_GT(rows, 0) << input.name;
    hashes += fmt::format("{} {} {:016x}\n", input.name, rows, stable_hash(schedule));
  }
  const std::string golden = "tests/golden/schedules/" + identifier_of(GetParam()) + ".txt";
  if (std::getenv("FEDSCHED_RENEW_GOLDENS") != nullptr) write_file(golden, hashes);
  EXPECT_EQ(hashes, read_file(golden)) << "If the schedules are meant to change, run `./dev goldens`.";
}

}  // namespace
}  // namespace fedsched
