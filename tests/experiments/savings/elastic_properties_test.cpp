// Elastic nodes under every registered route, order and placer, on seeded random cases.
#include "tests/support/every_policy.hpp"
#include "tests/support/referee.hpp"
#include "tests/support/sharing_case.hpp"

namespace fedsched {
namespace {

Case with_elastic_nodes(Random& random) {
  Case input = sharing_case(random.next() >> 32, 1 + random.below(24));
  input.message_delay = random.below(4) == 0 ? 3 * kSecond : 0;
  for (Cluster& cluster : input.federation.clusters) {
    for (NodeGroup& group : cluster.groups) {
      group.price = whole(random, 0, 3);
      if (random.below(3) == 0) continue;
      group.min_count = up_to(random, static_cast<std::size_t>(group.count)) - 1;
      group.boot_delay = from_seconds(whole(random, 0, 20));
      group.idle_timeout = from_seconds(whole(random, 0, 20));
    }
  }
  for (QueueSpec& queue : input.federation.rules.queues)
    queue.burst_after = from_seconds(10 * whole(random, 0, 4));
  return input;
}

const NodeGroup* elastic_group_of(const Cluster& cluster, NodeId node) {
  for (const NodeGroup& group : cluster.groups) {
    if (std::cmp_less(node, group.count)) return std::cmp_less(node, group.fixed_count()) ? nullptr : &group;
    node -= static_cast<NodeId>(group.count);
  }
  return nullptr;
}

/// Whether the run's node had booted when it began, and stayed on until it ended.
bool runs_on_a_booted_node(const Run& run, const NodeGroup& group, const ReplayLog& log) {
  Time on_since = kNever;
  for (const PowerSample& change : log.extra.power) {
    if (change.cluster != run.cluster || change.node != run.node) continue;
    if (change.time > run.start)
      return on_since != kNever && on_since + group.power().boot_delay <= run.start && change.time >= run.end;
    on_since = change.parked ? kNever : change.time;
  }
  return on_since != kNever && on_since + group.power().boot_delay <= run.start;
}

TEST_P(EveryPolicy, KeepsTheRulesOnElasticNodes) {
  int elastic_runs = 0;
  check(with_elastic_nodes, [&](const Case& input, const Policy& policy, std::uint64_t seed) {
    const ReplayLog log = replay_log(input, policy, seed);
    EXPECT_EQ(broken_rule(input, log), "");
    for (const fedsched::Run& run : log.runs) {
      const NodeGroup* const group = elastic_group_of(input.federation.clusters[run.cluster], run.node);
      if (group == nullptr) continue;
      ++elastic_runs;
      EXPECT_TRUE(runs_on_a_booted_node(run, *group, log)) << run.job;
    }
  });
  EXPECT_GT(elastic_runs, 100);
}

}  // namespace
}  // namespace fedsched
