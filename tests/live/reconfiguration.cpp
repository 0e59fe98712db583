#include "tests/live/reconfiguration.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

namespace fedsched {
namespace {

/// Runs each statement on each table, whose name stands for {0}.
void for_each_table(Database& store, std::initializer_list<const char*> statements) {
  static std::set<std::string> kept;  // a Database knows a statement by its address
  std::vector<std::string> tables;
  store.query("SELECT name FROM main.sqlite_master WHERE type = 'table'", {},
              [&](const SqlRow& row) { tables.push_back(row.bytes("name")); });
  for (const std::string& table : tables) {
    for (const char* const statement : statements)
      store.change(kept.insert(fmt::format(fmt::runtime(statement), table)).first->c_str());
  }
  store.commit();
}

}  // namespace

Rules other_rules(Rules rules, Random& random) {
  constexpr std::array kCoreQuotas = {2 * kCore, 4 * kCore, 8 * kCore, kUnlimited};
  if (rules.queues.empty()) rules.queues = {{"a"}, {"b"}};
  for (QueueSpec& queue : rules.queues) {
    queue.weight = static_cast<double>(1 + random.below(4));
    queue.quota = random.below(3) == 0 ? kNoQuota : queue.quota;
    if (random.below(2) == 0) queue.quota.cpu = kCoreQuotas.at(random.below(kCoreQuotas.size()));
    queue.guarantee.cpu = std::min(queue.guarantee.cpu, queue.quota.cpu);
    if (random.below(3) == 0) queue.guarantee = {};
  }
  std::erase_if(rules.queues,
                [&](const QueueSpec& queue) { return !queue.preemptible && random.below(5) == 0; });
  rules.strict_queues = !rules.queues.empty() && random.below(10) == 0;
  return rules;
}

Cluster with_smaller_nodes(Cluster cluster, Random& random) {
  Resources& capacity = cluster.groups[random.below(cluster.groups.size())].capacity;
  capacity.cpu /= 2;
  capacity.gpu = 0;
  return cluster;
}

void back_up(Database& store) { for_each_table(store, {"CREATE TEMP TABLE saved_{0} AS SELECT * FROM {0}"}); }

void restore(Database& store) {
  for_each_table(store, {"DELETE FROM {0}", "INSERT INTO {0} SELECT * FROM saved_{0}"});
}

}  // namespace fedsched
