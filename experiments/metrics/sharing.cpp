#include "experiments/metrics/sharing.hpp"

namespace fedsched {

Amounts lost_work_of(const Run& run, const Workload& workload) {
  const Task& task = workload.jobs[run.job].job.tasks[run.task];
  const Time length = run.end - run.start;
  return to_amounts(task.demand) * (run.count * to_seconds(length - task.saved_of(length)));
}

void LossMeter::add(const ReplayLog& log) {
  for (const Run& run : log.extra.lost) {
    instances_ += run.count;
    work_ += lost_work_of(run, workload_);
  }
  for (const auto& [run, cause] : log.extra.preemptions) {
    const std::string& queue = workload_.jobs[run.job].job.queue;
    PreemptionFigures& figures = preemptions_
                                     .try_emplace({cause.queue, queue, cause.reclaims},
                                                  PreemptionFigures{cause.queue, queue, cause.reclaims})
                                     .first->second;
    figures.instances += run.count;
    figures.lost += lost_work_of(run, workload_);
  }
}

std::vector<PreemptionFigures> LossMeter::preemptions() const {
  std::vector<PreemptionFigures> all;
  all.reserve(preemptions_.size());
  for (const auto& [key, figures] : preemptions_) all.push_back(figures);
  std::ranges::stable_sort(all, std::greater<>(), &PreemptionFigures::instances);
  return all;
}

GuaranteeFigures guarantee_figures(const Workload& workload, const Rules& rules,
                                   std::span<const JobSpan> spans) {
  struct Account {
    Resources guarantee;
    Resources unfinished = {};
    std::multimap<Time, Resources> ends = {};
  };
  std::map<std::string, Account> accounts;
  for (const QueueSpec& queue : rules.queues) {
    if (queue.guarantee != Resources()) accounts[queue.name] = {queue.guarantee};
  }
  GuaranteeFigures figures;
  for (const auto& [job, durations, real_runs] : workload.jobs) {
    const JobSpan& span = spans[job.id];
    const auto found = accounts.find(job.queue);
    if (found == accounts.end() || span.start == kNever) continue;
    auto& [guarantee, unfinished, ends] = found->second;
    while (!ends.empty() && ends.begin()->first <= span.submit)
      unfinished -= ends.extract(ends.begin()).mapped();
    Resources demand;
    for (const Task& task : job.tasks) demand += task.demand * task.instances;
    unfinished += ends.emplace(span.end, demand)->second;
    if (!asks_for(demand, guarantee) || !is_within(unfinished, guarantee)) continue;
    ++figures.within;
    if (span.start - span.submit <= rules.preemption.grace_period + rules.preemption.min_run_time)
      ++figures.prompt;
  }
  return figures;
}

}  // namespace fedsched
