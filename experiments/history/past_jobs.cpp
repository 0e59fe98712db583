#include "experiments/history/past_jobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "common/base/error.hpp"
#include "common/base/files.hpp"
#include "common/kubernetes/pod_spec.hpp"
#include "common/storage/state_folder.hpp"
#include "global/daemon/job_store.hpp"

namespace fedsched {
namespace {

namespace fs = std::filesystem;

/// In a workload, a job's name is its identity, and a task's name must be one word.
TraceJob trace_job(const JobSpec& spec, const std::vector<Time>& durations, Time first) {
  TraceJob entry{spec.job, durations};
  Job& job = entry.job;
  job.name = fmt::format("{}-{}", job.name, job.id);
  job.submit = std::max<Time>(job.submit - first, 0);
  job.movable = true;
  for (std::size_t i = 0; i < job.tasks.size(); ++i) {
    Task& task = job.tasks[i];
    task.not_before = job.submit;
    task.parallelism = kAnyNumber;
    kubernetes::drop_rules_on(kubernetes::kNamespaceLabel, task.selector);
    if (!spec.programs[i].has_estimate) task.estimate = kNoEstimate;
    if (task.name.find_first_of(" \t\r\n") == std::string::npos) continue;
    std::ranges::replace_if(
        task.name, [](char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }, '_');
    task.name += fmt::format("_{}", i + 1);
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
  std::optional<Time> first;
  bool limited = false;
  store.for_each(JobState::kSucceeded, [&](const JobRecord& job) {
    const JobSpecPtr spec = store.spec(job.id);
    const std::vector<Time> durations = store.details(job.id).ending.value_or(AttemptEnd()).durations;
    first = first.value_or(job.submitted);
    limited |= std::ranges::any_of(spec->job.tasks,
                                   [](const Task& task) { return task.parallelism < task.instances; });
    if (durations.size() == spec->programs.size() && std::ranges::count(durations, kNever) == 0) {
      workload.jobs.push_back(trace_job(*spec, durations, *first));
    } else {
      ++workload.skipped["with a task that never succeeded"];
    }
  });
  for (const auto& [queue, counts] : store.counts()) {
    for (const JobState state :
         {JobState::kQueued, JobState::kRunning, JobState::kFailed, JobState::kCancelled}) {
      if (const std::int64_t count = counts.at(static_cast<std::size_t>(state)); count > 0)
        workload.skipped[name_of(state)] += count;
    }
  }
  if (limited)
    workload.notes.emplace_back("A workload has no parallelism, so all instances of a task may run at once.");
  if (workload.jobs.empty())
    throw InputError(path.string() + ": no job has succeeded yet, so there is no history");
  sort_jobs(workload);
  return workload;
}

}  // namespace fedsched
