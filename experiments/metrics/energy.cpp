#include "experiments/metrics/energy.hpp"

#include <algorithm>

namespace fedsched {

EnergyMeter::EnergyMeter(const Workload& workload, const Federation& federation) : workload_(workload) {
  for (const Cluster& cluster : federation.clusters) {
    std::vector<Draw>& draws = draws_.emplace_back();
    for (const NodeGroup& group : cluster.groups) {
      const Power power = group.power();
      const double each = (power.busy_watts - power.idle_watts) / (group.capacity.gpu > 0 ? 2 : 1);
      const Amounts per_unit = shares(Amounts{{each, 0, each}}, group.capacity);
      draws.insert(draws.end(), static_cast<std::size_t>(group.count),
                   {power.idle_watts, per_unit[0], per_unit[2]});
      idle_watts_ += power.idle_watts * group.fixed_count();
    }
  }
}

void EnergyMeter::add(const ReplayLog& log) {
  for (const Run& run : log.runs) add(run);
  for (const Run& run : log.extra.lost) add(run);
  switches_.insert(switches_.end(), log.extra.power.begin(), log.extra.power.end());
}

void EnergyMeter::add(const Run& run) {
  const Amounts demand = to_amounts(workload_.jobs[run.job].job.tasks[run.task].demand);
  const Draw& draw = draws_[run.cluster][run.node];
  busy_joules_ +=
      ((demand[0] * draw.cpu) + (demand[2] * draw.gpu)) * run.count * to_seconds(run.end - run.start);
}

double EnergyMeter::kilowatt_hours(Time start, Time end) const {
  return (busy_joules_ / 3.6e6) + idle_kilowatt_hours(start, end);
}

double EnergyMeter::idle_kilowatt_hours(Time start, Time end) const {
  double joules = idle_watts_ * to_seconds(end - start);
  for (const PowerSample& change : switches_) {
    const double until_end = to_seconds(end - std::clamp(change.time, start, end));
    joules += (change.parked ? -1 : 1) * draws_[change.cluster][change.node].idle * until_end;
  }
  return joules / 3.6e6;
}

}  // namespace fedsched
