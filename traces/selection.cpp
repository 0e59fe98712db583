#include "traces/selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "common/base/error.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {
namespace {

InputError nothing_selected(const Selection& selection) {
  const Window& window = selection.window;
  std::string conditions = "from " + format_seconds(window.from) + " s";
  if (window.until != kNever) conditions += " until " + format_seconds(window.until) + " s";
  if (selection.max_instances)
    conditions += fmt::format(" with at most {} instances", *selection.max_instances);
  if (selection.skip > 0) conditions += fmt::format(" after the first {}", selection.skip);
  if (selection.max_cpu || selection.max_memory) conditions += " within the limits on CPU and memory";
  return InputError(
      fmt::format("no job is submitted {}; `fedsched trace inspect` shows the workload's span", conditions));
}

std::vector<TraceJob> tasks_as_jobs(const std::vector<TraceJob>& jobs) {
  std::vector<TraceJob> singles;
  for (const auto& [job, durations, real_runs] : jobs) {
    Job rules = job;
    rules.tasks.clear();
    for (std::size_t i = 0; i < durations.size(); ++i) {
      Task task = job.tasks[i];
      task.instances = 1;
      task.after.clear();
      task.not_before = job.submit;
      Job single = rules;
      single.name += "/" + task.name;
      single.tasks = {task};
      singles.push_back({std::move(single), {durations[i]}});
    }
  }
  return singles;
}

bool wants_too_much(const Job& job, const Selection& selection) {
  return std::ranges::any_of(job.tasks, [&](const Task& task) {
    return task.demand.cpu > selection.max_cpu.value_or(task.demand.cpu) ||
           task.demand.memory > selection.max_memory.value_or(task.demand.memory);
  });
}

LeftOut left_out_of(const Workload& workload, const std::vector<bool>& keeps, std::size_t begin,
                    std::size_t end) {
  LeftOut result{.of_jobs = static_cast<std::int64_t>(end - begin)};
  Amounts all;
  Amounts dropped;
  for (std::size_t i = begin; i < end; ++i) {
    const Amounts work = workload.jobs[i].work();
    all += work;
    if (keeps[i]) continue;
    dropped += work;
    ++result.jobs;
  }
  const std::size_t resource = all[2] > 0 ? 2 : 0;
  if (all[resource] > 0) result.work_share = dropped[resource] / all[resource];
  return result;
}

void retime(Workload& workload, const Selection& selection) {
  const Time first = workload.jobs.front().job.submit;
  const auto moved = [&](Time time) -> Time {
    if (selection.at_once) return 0;
    const double since = static_cast<double>(std::max<Time>(time - first, 0)) / selection.load_scale;
    if (since > 1e18)
      throw InputError("the load scale spreads the jobs over too long a time; choose a larger one");
    return first + std::llround(since);
  };
  for (TraceJob& entry : workload.jobs) {
    entry.job.submit = moved(entry.job.submit);
    for (Task& task : entry.job.tasks) task.not_before = moved(task.not_before);
  }
}

}  // namespace

Workload select_jobs(Workload workload, const Selection& selection) {
  if ((selection.as_tasks || selection.at_once || selection.load_scale != 1) && workload.has_real_starts()) {
    for (TraceJob& entry : workload.jobs) entry.real_runs.clear();
    workload.why_no_starts = "--as-tasks, --at-once and --load-scale make other jobs than those that ran";
  }
  if (selection.as_tasks) workload.jobs = tasks_as_jobs(workload.jobs);
  std::vector<bool> keeps(workload.jobs.size());
  std::vector<std::size_t> kept;
  std::int64_t seen = -selection.skip;
  for (std::size_t i = 0; i < keeps.size() && std::ssize(kept) != selection.jobs; ++i) {
    const Job& job = workload.jobs[i].job;
    if (!selection.window.contains(job.submit) || wants_too_much(job, selection)) continue;
    if (selection.max_instances && job.instances() > *selection.max_instances) continue;
    keeps[i] = seen >= 0 && seen % selection.every == 0;
    if (keeps[i]) kept.push_back(i);
    ++seen;
  }
  if (kept.empty()) throw nothing_selected(selection);
  if (kept.size() < keeps.size()) {
    workload.left_out = {left_out_of(workload, keeps, 0, keeps.size()),
                         left_out_of(workload, keeps, kept.front(), kept.back() + 1)};
    std::vector<TraceJob> jobs;
    jobs.reserve(kept.size());
    for (const std::size_t i : kept) jobs.push_back(std::move(workload.jobs[i]));
    workload.jobs = std::move(jobs);
  }
  if (selection.at_once || selection.load_scale != 1) retime(workload, selection);
  sort_jobs(workload);
  return workload;
}

}  // namespace fedsched
