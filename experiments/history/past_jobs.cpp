#include "experiments/history/past_jobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "common/base/error.hpp"
#include "common/base/files.hpp"
#include "common/kubernetes/pod_spec.hpp"
#include "common/storage/state_folder.hpp"
#include "global/daemon/job_store.hpp"
#include "traces/load.hpp"

namespace fedsched {
namespace {

namespace fs = std::filesystem;

/// In a workload, a task's name must be one word.
std::string one_word(std::string name, std::size_t position) {
  constexpr std::string_view kBlanks = " \t\r\n";
  if (name.find_first_of(kBlanks) == std::string::npos) return name;
  std::ranges::replace_if(name, [&](char c) { return kBlanks.find(c) != std::string_view::npos; }, '_');
  return fmt::format("{}_{}", name, position + 1);
}

/// Returns the job with only the tasks and the instances that ran.
TraceJob trace_job(const JobRecord& record, const JobSpec& spec, const std::vector<TaskUse>& use) {
  TraceJob entry{spec.job.without_tasks(), {}};
  Job& job = entry.job;
  job.name = fmt::format("{}-{}", job.name, job.id);  // in a workload, a job's name is its identity
  job.movable = true;
  // The runs are timed by their cluster's clock, and the job by the global agent's.
  const Time first_start = std::ranges::min(use, {}, &TaskUse::first_start).first_start;
  std::map<TaskIndex, TaskIndex> kept;
  for (TaskIndex i = 0; i < use.size(); ++i) {
    if (use[i].instances <= 0) continue;
    kept[i] = static_cast<TaskIndex>(job.tasks.size());
    Task& task = job.tasks.emplace_back(spec.job.tasks[i]);
    task.name = one_word(task.name, i);
    task.instances = static_cast<std::int32_t>(std::min<std::int64_t>(task.instances, use[i].instances));
    task.not_before = job.submit;
    task.parallelism = kAnyNumber;
    kubernetes::drop_rules_on(kubernetes::kNamespaceLabel, task.selector);
    if (!spec.programs[i].has_estimate) task.estimate = kNoEstimate;
    // Tries that a job got over are the cluster's mishap, and would not happen again.
    const bool has_succeeded = record.state == JobState::kSucceeded && record.failed == 0;
    const Time duration =
        from_seconds((use[i].seconds - (has_succeeded ? use[i].lost_seconds : 0)) / task.instances);
    entry.durations.push_back(duration);
    const bool is_timed = use[i].first_start != kNever;
    entry.real_runs.push_back({std::max<Time>(record.started - record.submitted, 0) +
                                   (is_timed ? use[i].first_start - first_start : 0),
                               std::max(duration, is_timed ? use[i].last_end - use[i].first_start : 0)});
  }
  for (Task& task : job.tasks) {
    std::erase_if(task.after, [&](TaskIndex parent) { return !kept.contains(parent); });
    for (TaskIndex& parent : task.after) parent = kept.at(parent);
  }
  return entry;
}

}  // namespace

bool is_job_store(const fs::path& path) {
  constexpr std::string_view kMagic = "SQLite format 3";
  std::error_code absent;
  if (fs::is_directory(path, absent)) return fs::exists(StateFolder(path).store());
  std::string start(kMagic.size(), '\0');
  return fs::is_regular_file(path, absent) && std::ifstream(path).read(start.data(), std::ssize(start)) &&
         start == kMagic;
}

Workload read_past_jobs(const fs::path& path) {
  const fs::path file = fs::is_directory(path) ? StateFolder(path).store() : path;
  check_readable(file);
  Database database(file, kJobSchema, Database::Access::kRead);
  const JobStore store(database);
  Workload workload;
  workload.format = "job store";
  bool limited = false;
  for (const JobState state : {JobState::kSucceeded, JobState::kFailed, JobState::kCancelled}) {
    store.for_each(state, [&](const JobRecord& job) {
      const JobSpecPtr spec = store.spec(job.id);
      TraceJob entry =
          trace_job(job, *spec, use_of(spec->job, store.details(job.id).ending.value_or(AttemptEnd())));
      if (entry.job.tasks.empty()) {
        ++workload.skipped["never ran"];
        return;
      }
      limited |= std::ranges::any_of(spec->job.tasks,
                                     [](const Task& task) { return task.parallelism < task.instances; });
      workload.jobs.push_back(std::move(entry));
    });
  }
  for (const auto& [queue, counts] : store.counts()) {
    for (const JobState state : {JobState::kQueued, JobState::kRunning}) {
      if (const std::int64_t count = counts.at(static_cast<std::size_t>(state)); count > 0)
        workload.skipped[name_of(state)] += count;
    }
  }
  if (limited)
    workload.notes.emplace_back("A workload has no parallelism, so all instances of a task may run at once.");
  if (workload.jobs.empty())
    throw InputError(path.string() + ": no job has run to an end yet, so there is no history");
  std::ranges::sort(workload.jobs, {}, [](const TraceJob& entry) { return entry.job.id; });
  start_at_zero(workload);
  return workload;
}

Workload load_history(const fs::path& path, const Selection& selection) {
  return is_job_store(path) ? select_jobs(read_past_jobs(path), selection) : load_workload(path, selection);
}

}  // namespace fedsched
