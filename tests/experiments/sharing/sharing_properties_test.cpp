// Preemption, guarantees, named gangs, named resources and split jobs under every registered route, order and
// placer, on seeded random cases.
#include "tests/support/every_policy.hpp"
#include "tests/support/referee.hpp"
#include "tests/support/sharing_case.hpp"

namespace fedsched {
namespace {

Case with_sharing(Random& random) {
  Case input = sharing_case(random.next() >> 32, 1 + random.below(24));
  input.message_delay = random.below(4) == 0 ? 3 * kSecond : 0;
  return input;
}

/// FEDSCHED_CASES asks for a longer search.
std::uint64_t cases_for_each_policy() {
  const char* const asked = std::getenv("FEDSCHED_CASES");
  return asked != nullptr ? std::stoull(asked) : 4;
}

TEST_P(EveryPolicy, KeepsTheRulesOfSharing) {
  std::map<bool, int> by_guarantee;
  check(
      with_sharing,
      [&](const Case& input, const Policy& policy, std::uint64_t seed) {
        const ReplayLog log = replay_log(input, policy, seed);
        EXPECT_EQ(broken_rule(input, log), "");
        for (const PreemptedRun& victim : log.extra.preemptions) ++by_guarantee[victim.cause.reclaims];
      },
      cases_for_each_policy());
  EXPECT_GT(by_guarantee[false], 10);
  EXPECT_GT(by_guarantee[true], 5);
}

TEST_P(EveryPolicy, KeepsTheRulesOfSharingUnderAControllerAndExplainsEveryWait) {
  check(with_sharing, [](const Case& input, const Policy& policy, std::uint64_t seed) {
    const Policy controlled = policy_with_random_models(
        policy.name + (seed % 2 == 0 ? "+threshold" : "+q-learning"), input.federation, seed);
    const ReplayLog log = replay_log(input, controlled, seed, {0, 11 * kSecond, 31 * kSecond, 77 * kSecond});
    EXPECT_EQ(broken_rule(input, log), "");
    EXPECT_TRUE(log.runs == replay_log(input, controlled, seed).runs);
    for (const WaitSample& wait : log.extra.waits) EXPECT_GT(wait.reason.text.size(), 20) << wait.job;
  });
}

// Borrowers fill the federation for hours. The owner's jobs never ask for more than its guarantee together.
// At worst its room has just been promised to a borrower, which then gets its minimum run time too.
TEST_P(EveryPolicy, GivesAGuaranteeBackWithinTwoGracePeriodsAndTheMinimumRunTime) {
  const auto make = [](Random& random) {
    Case input = on_clusters(1 + random.below(3));
    input.federation.rules.queues = {{"owner", 1, kNoQuota, amount(4)}, {"borrower", 1, kNoQuota, {}, true}};
    for (int i = 0; i < 30; ++i) {
      Task wide = task(amount(whole(random, 1, 2)), up_to(random, 3), 100);
      wide.gang = random.below(2) == 0;
      Job& job = add_job(input, whole(random, 0, 300), whole(random, 3000, 9000), wide);
      job.queue = "borrower";
      job.priority = up_to(random, 3);
    }
    for (int i = 1; i <= 8; ++i)
      add_job(input, 200 * i, whole(random, 1, 100), task(amount(whole(random, 1, 4)))).queue = "owner";
    return input;
  };
  check(make, [](const Case& input, const Policy& policy, std::uint64_t seed) {
    const ReplayLog log = replay_log(input, policy, seed);
    EXPECT_EQ(broken_rule(input, log), "");
    for (const fedsched::Run& run : log.runs) {
      const Job& job = input.workload.jobs[run.job].job;
      EXPECT_TRUE(job.queue != "owner" || run.start <= job.submit + (90 * kSecond))
          << job.name << " starts at " << run.start;
    }
  });
}

}  // namespace
}  // namespace fedsched
