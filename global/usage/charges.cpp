#include "global/usage/charges.hpp"

#include <algorithm>

#include "common/scheduling/pools.hpp"

namespace fedsched {
namespace {

UsageTotals sums_of(const Resources& demand, double seconds, double lost_seconds, double cost) {
  const double cores = static_cast<double>(demand.cpu) / kCore;
  const double gpus = static_cast<double>(demand.gpu) / kDevice;
  return {cores * seconds, gpus * seconds, cost, cores * lost_seconds, gpus * lost_seconds};
}

double hourly_price(const Task& task, const Hello& cluster) {
  const auto kind = std::ranges::find_if(cluster.kinds, [&](const NodeKind& each) {
    return suits(each, task) && task.demand.fits_in(each.capacity);
  });
  return kind != cluster.kinds.end() ? kind->price * dominant_share(task.demand, kind->capacity) : 0;
}

}  // namespace

void UsageTotals::add(const UsageTotals& more) {
  core_seconds += more.core_seconds;
  gpu_seconds += more.gpu_seconds;
  cost += more.cost;
  lost_core_seconds += more.lost_core_seconds;
  lost_gpu_seconds += more.lost_gpu_seconds;
  jobs += more.jobs;
  wait_seconds += more.wait_seconds;
  longest_wait = std::max(longest_wait, more.longest_wait);
}

void Charge::for_each_hour(const std::function<void(Time, const UsageTotals&)>& visit) const {
  const Time end = std::max(until, from + 1);
  for (Time hour = from - (from % kUsagePeriod); hour < end; hour += kUsagePeriod) {
    const double part = static_cast<double>(std::min(end, hour + kUsagePeriod) - std::max(from, hour)) /
                        static_cast<double>(end - from);
    visit(hour, {part * sums.core_seconds, part * sums.gpu_seconds, part * sums.cost,
                 part * sums.lost_core_seconds, part * sums.lost_gpu_seconds});
  }
}

std::vector<TaskUse> use_of(const Job& job, const AttemptEnd& ending) {
  if (!ending.use.empty()) return ending.use;
  std::vector<TaskUse> use(job.tasks.size());
  for (const RunRecord& run : ending.runs) {
    if (run.result && run.id.task < use.size()) use[run.id.task].add_run(run);
  }
  if (ending.state != JobState::kSucceeded || ending.durations.size() != use.size()) return use;
  for (std::size_t i = 0; i < use.size(); ++i) {
    if (ending.durations[i] == kNever) continue;
    use[i].instances = job.tasks[i].instances;
    use[i].seconds = use[i].lost_seconds + (to_seconds(ending.durations[i]) * job.tasks[i].instances);
    if (use.size() == 1) use[i].last_end = std::max(use[i].last_end, ending.end);
  }
  return use;
}

std::vector<Charge> reported_charges(const Job& job, const AttemptRecord& attempt, const AttemptEnd& ending,
                                     bool keeps_results) {
  const std::vector<TaskUse> use = use_of(job, ending);
  const auto in_span = [&](Time time) {
    return std::clamp(time, job.submit, std::max(job.submit, ending.end));
  };
  std::vector<Charge> charges;
  for (TaskIndex task = 0; task < use.size(); ++task) {
    const TaskIndex whole = attempt.task_in_whole(task);
    const TaskUse& own = use[task];
    if (whole >= job.tasks.size() || own.seconds <= 0) continue;
    const double lost = keeps_results ? std::clamp(own.lost_seconds, 0.0, own.seconds) : own.seconds;
    charges.push_back({in_span(own.first_start), in_span(own.last_end),
                       sums_of(job.tasks[whole].demand, own.seconds, lost, std::max(own.cost, 0.0))});
  }
  return charges;
}

Charge estimated_charge(const Job& job, const AttemptRecord& attempt, std::int64_t running, Time from,
                        Time until, const Hello& cluster) {
  Charge charge{from, std::max(from, until), {}};
  const double seconds_each = to_seconds(charge.until - from) * static_cast<double>(running) /
                              static_cast<double>(std::max<std::int64_t>(count_of(attempt.instances), 1));
  for (const InstanceRange& range : attempt.instances) {
    const Task& task = job.tasks[range.task];
    const double seconds = seconds_each * range.count;
    charge.sums.add(sums_of(task.demand, seconds, 0, hourly_price(task, cluster) * seconds / 3600));
  }
  return charge;
}

}  // namespace fedsched
