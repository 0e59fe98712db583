// Speed must not change a decision.
#include "tests/support/plain_scheduler.hpp"

#include "tests/support/builders.hpp"
#include "tests/support/random_case.hpp"

namespace fedsched {
namespace {

class ThePlainScheduler : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Place, ThePlainScheduler,
                         testing::Values("first-fit", "best-fit", "kube", "round-robin", "weighted"),
                         [](const auto& place) { return join(split(place.param, "-"), "_"); });

TEST_P(ThePlainScheduler, DecidesExactlyAsTheIndexedOne) {
  std::uint64_t seed = 100 * (stable_hash(GetParam()) % 1000);
  for (const std::string route : {"least-load", "late", "first-fit"}) {
    for (const std::string order : {"fifo", "shortest", "longest"}) {
      const Policy policy = parse_policy(join({route, order, GetParam()}, "/"));
      for (int round = 0; round < 4; ++round, ++seed) {
        const Case input = random_case(seed, 24);
        ASSERT_TRUE(starts_of(replay_log(input, policy, seed).runs) == plain_schedule(input, policy, seed))
            << policy.name << " on case " << seed;
      }
    }
  }
}

}  // namespace
}  // namespace fedsched
