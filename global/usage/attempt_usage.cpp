#include "global/usage/attempt_usage.hpp"

namespace fedsched {

Spending presumed_rate(const Job& job, const AttemptRecord& attempt) {
  const Task& first = job.tasks[attempt.instances.empty() ? 0 : attempt.instances.front().task];
  return Spending::rate_of(first.demand, 0) * first.unit();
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

AttemptSpending reported_spending(const Job& job, const AttemptRecord& attempt, const AttemptEnd& ending) {
  const std::vector<TaskUse> use = use_of(job, ending);
  AttemptSpending sum;
  for (TaskIndex task = 0; task < use.size(); ++task) {
    const TaskIndex whole = attempt.task_in_whole(task);
    if (whole >= job.tasks.size()) continue;
    const Spending rate = Spending::rate_of(job.tasks[whole].demand, 0);
    sum.all += rate * use[task].seconds;
    sum.all.cost += use[task].cost;
    sum.lost += rate * use[task].lost_seconds;
  }
  return sum;
}

}  // namespace fedsched
