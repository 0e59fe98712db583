#include "traces/workload.hpp"

#include <algorithm>

namespace fedsched {

Amounts TraceJob::work() const {
  Amounts total;
  for (std::size_t i = 0; i < durations.size(); ++i) {
    total += to_amounts(job.tasks[i].demand) * (to_seconds(durations[i]) * job.tasks[i].instances);
  }
  return total;
}

Time TraceJob::least_completion() const {
  const std::vector<Time> paths = paths_to_end(job, durations);
  Time longest = 0;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    longest = std::max(longest, std::max<Time>(job.tasks[i].not_before - job.submit, 0) + paths[i]);
  }
  return longest;
}

bool Workload::synthetic() const {
  return std::ranges::any_of(
      jobs, [](const TraceJob& entry) { return entry.job.name.starts_with(kSyntheticPrefix); });
}

bool Workload::has_real_starts() const {
  return std::ranges::any_of(jobs, [](const TraceJob& entry) { return !entry.real_runs.empty(); });
}

bool Workload::has_rates() const {
  return std::ranges::any_of(jobs, [](const TraceJob& entry) {
    return std::ranges::any_of(entry.job.tasks, [](const Task& task) { return task.rates != Rates{}; });
  });
}

bool Workload::has_queues() const {
  return std::ranges::any_of(jobs, [](const TraceJob& entry) { return entry.job.queue != kDefaultQueue; });
}

std::int64_t Workload::tasks() const {
  std::int64_t total = 0;
  for (const TraceJob& entry : jobs) total += std::ssize(entry.job.tasks);
  return total;
}

std::int64_t Workload::instances() const {
  std::int64_t total = 0;
  for (const TraceJob& entry : jobs) total += entry.job.instances();
  return total;
}

std::int64_t Workload::skipped_rows() const {
  std::int64_t total = 0;
  for (const auto& [reason, rows] : skipped) total += rows;
  return total;
}

void sort_jobs(Workload& workload) {
  std::ranges::stable_sort(workload.jobs, {}, [](const TraceJob& entry) { return entry.job.submit; });
  for (JobId id = 0; id < workload.jobs.size(); ++id) workload.jobs[id].job.id = id;
}

void limit_queues(Workload& workload) {
  // That leaves room for the queues that a federation lists.
  constexpr std::size_t kMostKept = kMaxQueues * 9 / 10;
  std::map<std::string, std::int64_t> jobs;
  for (const TraceJob& entry : workload.jobs) ++jobs[entry.job.queue];
  if (jobs.size() <= kMostKept) return;
  std::vector<std::pair<std::string, std::int64_t>> largest(jobs.begin(), jobs.end());
  std::ranges::stable_sort(largest, std::greater<>(), [](const auto& queue) { return queue.second; });
  const std::map<std::string, std::int64_t> kept(largest.begin(), largest.begin() + kMostKept);
  for (TraceJob& entry : workload.jobs) {
    if (!kept.contains(entry.job.queue)) entry.job.queue = kDefaultQueue;
  }
  workload.notes.push_back("The " + std::to_string(jobs.size() - kMostKept) +
                           " queues with the fewest jobs are merged into the default queue.");
}

void number_repeated_names(Workload& workload) {
  std::map<std::string, int> uses;
  for (TraceJob& entry : workload.jobs) {
    if (const int use = ++uses[entry.job.name]; use > 1) entry.job.name += "#" + std::to_string(use);
  }
}

void start_at_zero(Workload& workload) {
  sort_jobs(workload);
  const Time first = workload.jobs.empty() ? 0 : workload.jobs.front().job.submit;
  for (TraceJob& entry : workload.jobs) {
    entry.job.submit -= first;
    for (Task& task : entry.job.tasks) task.not_before -= first;
  }
}

}  // namespace fedsched
