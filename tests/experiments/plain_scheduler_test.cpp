// These tests hold the indexed scheduler to the plain one, since speed must not change a decision.
#include "tests/support/plain_scheduler.hpp"

#include "tests/support/builders.hpp"
#include "tests/support/random_case.hpp"

namespace fedsched {
namespace {

class ThePlainScheduler : public testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Place, ThePlainScheduler,
                         testing::Values("first-fit", "best-fit", "kube", "round-robin", "weighted"),
                         [](const auto& place) { return join(split(place.param, "-"), "_"); });

Case with_gpus_everywhere_or_nowhere(Case input) {
  const std::int64_t least = std::min(input.federation.capacity().gpu, kDevice);
  for (Cluster& each : input.federation.clusters) {
    for (NodeGroup& group : each.groups) group.capacity.gpu = std::max(group.capacity.gpu, least);
  }
  return input;
}

/// An order that goes by the estimates, since the plain global agent predicts nothing.
class OnEstimates final : public Order {
 public:
  explicit OnEstimates(std::unique_ptr<Order> order) : order_(std::move(order)) {}
  [[nodiscard]] double rank(const OrderFacts& facts) const override { return order_->rank(facts); }
  [[nodiscard]] Reranking reranking() const override { return order_->reranking(); }

 private:
  std::unique_ptr<Order> order_;
};

TEST_P(ThePlainScheduler, DecidesExactlyAsTheIndexedOne) {
  std::uint64_t seed = 100 * (stable_hash(GetParam()) % 1000);
  for (const std::string route : {"least-load", "late", "first-fit"}) {
    for (const std::string order : {"fifo", "shortest", "longest"}) {
      const Policy policy = parse_policy(join({route, order, GetParam()}, "/"));
      for (int round = 0; round < 4; ++round, ++seed) {
        const Case input = with_gpus_everywhere_or_nowhere(random_case(seed, 24));
        PolicyParts parts = parts_of(policy, seed);
        parts.order = [&] { return std::make_unique<OnEstimates>(policy.make_order()); };
        const std::vector<Start> real = starts_of(whole_log(make_replay_input(input, seed), parts).runs);
        const std::vector<Start> plain = plain_schedule(input, policy, seed);
        const auto [real_rest, plain_rest] = std::ranges::mismatch(real, plain);
        ASSERT_EQ(std::vector(real_rest, real.end()), std::vector(plain_rest, plain.end()))
            << policy.name << " on case " << seed;
      }
    }
  }
}

/// A case with every rule, without outages. In one of three, messages take time.
Case ruled_case_without_outages(std::uint64_t seed) {
  Case input = ruled_case(seed, 24);
  input.outages.clear();
  input.federation.rules.half_life = 0;
  input.message_delay = seed % 3 == 0 ? 2 * kSecond : 0;
  return input;
}

constexpr std::uint64_t kRuledSeeds = 12;
std::uint64_t first_ruled_seed(const std::string& policy) { return stable_hash(policy) % 100'000; }

TEST_P(ThePlainScheduler, KeepsAClustersRulesExactlyAsTheIndexedOne) {
  for (const std::string route : {"least-load", "late"}) {
    for (const std::string order : {"fifo", "shortest", "longest", "easy"}) {
      const Policy policy = parse_policy(join({route, order, GetParam()}, "/"));
      const std::uint64_t first = first_ruled_seed(policy.name);
      for (std::uint64_t seed = first; seed < first + kRuledSeeds; ++seed)
        EXPECT_EQ(first_local_difference(ruled_case_without_outages(seed), policy, seed), "")
            << "case " << seed;
    }
  }
}

std::function<void(Job&)> for_each_task(const std::function<void(Task&)>& change) {
  return [change](Job& whole) { std::ranges::for_each(whole.tasks, change); };
}

/// Whether the distortion shows on one of the cases that the test above gives to the orders `easy` and
/// `fifo`.
bool changes_a_decision(const Distortion& distortion) {
  for (const std::string name :
       {"least-load/easy/first-fit", "least-load/fifo/first-fit", "least-load/easy/best-fit",
        "least-load/fifo/best-fit", "late/easy/first-fit", "late/fifo/first-fit", "late/easy/best-fit",
        "late/fifo/best-fit"}) {
    const std::uint64_t first = first_ruled_seed(name);
    for (std::uint64_t seed = first; seed < first + kRuledSeeds; ++seed) {
      const Case input = ruled_case_without_outages(seed);
      if (!first_local_difference(input, parse_policy(name), seed, distortion).empty()) return true;
    }
  }
  return false;
}

// A plain cluster that is not told of a rule must differ from the real one.
TEST(TheRuledCases, HaveDecisionsThatDependOnEachRule) {
  const std::map<std::string, Distortion> without = {
      {"priorities", {.job = [](Job& each) { each.priority = 0; }}},
      {"gangs", {.job = for_each_task([](Task& each) { each.gang = false; })}},
      {"labels", {.job = for_each_task([](Task& each) {
                    std::erase_if(each.selector, std::mem_fn(&LabelRule::picks_nodes));
                  })}},
      {"taints", {.nodes = [](NodeGroup& group) { std::erase_if(group.labels, is_taint); }}},
      {"max_instances", {.nodes = [](NodeGroup& group) { group.max_instances = kAnyNumber; }}},
      {"weights", {.queue = [](QueueAllowance& queue) { queue.weight = 1; }}},
      {"use in other clusters", {.queue = [](QueueAllowance& queue) { queue.elsewhere = {}; }}},
      {"quotas", {.queue = [](QueueAllowance& queue) { queue.allowance = kNoQuota; }}},
      // Under these orders, estimates serve only to reserve and to backfill.
      {"backfill", {.job = for_each_task([](Task& each) { each.estimate = 0; })}},
      {"starvation", {.assign = [](Assign& assign) { assign.max_wait = kNever; }}},
      {"the wait before dispatch", {.assign = [](Assign& assign) {
         assign.overtaken = kNever;
         assign.standing.starving = false;
       }}}};
  for (const auto& [rule, distortion] : without) EXPECT_TRUE(changes_a_decision(distortion)) << rule;
}

}  // namespace
}  // namespace fedsched
