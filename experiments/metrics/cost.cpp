#include "experiments/metrics/cost.hpp"

#include <algorithm>

namespace fedsched {
namespace {

double sum_of(const std::map<std::string, double>& amounts) {
  double sum = 0;
  for (const auto& [name, amount] : amounts) sum += amount;
  return sum;
}

}  // namespace

CostMeter::CostMeter(const Workload& workload, const Federation& federation)
    : workload_(workload), has_prices_(federation.has_prices()) {
  for (const Cluster& cluster : federation.clusters) {
    const auto id = static_cast<ClusterId>(pool_of_.size());
    std::vector<std::uint32_t>& nodes = pool_of_.emplace_back();
    for (const NodeGroup& group : cluster.groups) {
      for (const bool is_elastic : {false, true}) {
        const std::int32_t count = is_elastic ? group.count - group.fixed_count() : group.fixed_count();
        if (count == 0) continue;
        nodes.insert(nodes.end(), static_cast<std::size_t>(count), static_cast<std::uint32_t>(pools_.size()));
        pools_.push_back({id, group.capacity, group.price.value_or(0), count, is_elastic});
      }
    }
  }
}

void CostMeter::add(const ReplayLog& log) {
  switches_.insert(switches_.end(), log.extra.power.begin(), log.extra.power.end());
  if (!has_prices_) return;
  for (const std::vector<Run>* runs : {&log.runs, &log.extra.lost}) {
    for (const Run& run : *runs) {
      const Job& job = workload_.jobs[run.job].job;
      Pool& pool = pools_[pool_of_[run.cluster][run.node]];
      pool.use_by_queue[job.queue] += dominant_share(job.tasks[run.task].demand, pool.capacity) * run.count *
                                      to_seconds(run.end - run.start);
    }
  }
}

Costs CostMeter::costs(Time start, Time end) const {
  const double span = to_seconds(end - start);
  std::vector<double> seconds_on;
  seconds_on.reserve(pools_.size());
  for (const Pool& pool : pools_) seconds_on.push_back(pool.is_elastic ? 0 : pool.count * span);
  for (const PowerSample& change : switches_)
    seconds_on[pool_of_[change.cluster][change.node]] +=
        (change.parked ? -1 : 1) * to_seconds(end - std::clamp(change.time, start, end));

  Costs costs;
  costs.by_cluster.resize(pool_of_.size());
  costs.capacity_off_by_cluster.resize(pool_of_.size());
  std::vector<double> pool_costs;
  for (std::size_t i = 0; i < pools_.size(); ++i) {
    const Pool& pool = pools_[i];
    const double hours = seconds_on[i] / 3600;
    pool_costs.push_back(hours * pool.price);
    for (Costs::Share* share : {&costs.total, &costs.by_cluster[pool.cluster], &costs.elastic}) {
      if (share == &costs.elastic && !pool.is_elastic) continue;
      share->node_hours += hours;
      share->cost += pool_costs.back();
    }
    if (!pool.is_elastic || span <= 0) continue;
    const Amounts off = to_amounts(pool.capacity) * (pool.count - (seconds_on[i] / span));
    costs.capacity_off += off;
    costs.capacity_off_by_cluster[pool.cluster] += off;
  }
  if (has_prices_) divide_among_queues(pool_costs, costs);
  return costs;
}

void CostMeter::divide_among_queues(const std::vector<double>& pool_costs, Costs& costs) const {
  std::map<std::string, double> use;
  for (std::size_t i = 0; i < pools_.size(); ++i) {
    const double all = sum_of(pools_[i].use_by_queue);
    for (const auto& [queue, seconds] : pools_[i].use_by_queue) {
      use[queue] += seconds;
      costs.by_queue[queue] += all > 0 ? pool_costs[i] * seconds / all : 0;
    }
  }
  if (sum_of(costs.by_queue) == 0) costs.by_queue = use;
  const double divided = sum_of(costs.by_queue);
  for (auto& [queue, cost] : costs.by_queue)
    cost = costs.total.cost * (divided > 0 ? cost / divided : 1 / static_cast<double>(costs.by_queue.size()));
}

}  // namespace fedsched
