#include "tests/live/promises.hpp"

#include <algorithm>

namespace fedsched {
namespace {

using HostRun = SimulatedHost::Run;

struct PlacedRun {
  const HostRun* run;
  bool evicted;
};
using Runs = std::vector<PlacedRun>;

bool overlap(const HostRun& a, const HostRun& b) { return a.start < b.result.end && b.start < a.result.end; }

bool over_commits(const SimulatedHost& host) {
  std::vector<Resources> capacities;
  for (const NodeGroup& group : host.cluster.groups)
    capacities.insert(capacities.end(), static_cast<std::size_t>(group.count), group.capacity);
  return std::ranges::any_of(host.runs, [&](const HostRun& run) {
    Resources used;
    for (const HostRun& other : host.runs) {
      if (other.request.node == run.request.node && other.start <= run.start && run.start < other.result.end)
        used += other.request.task().demand;
    }
    return !used.fits_in(capacities[run.request.node]);
  });
}

std::string check_pair(const PlacedRun& first, const PlacedRun& second) {
  const RunId& a = first.run->request.id;
  const RunId& b = second.run->request.id;
  if (a.attempt == b.attempt) {
    if (a.task != b.task || a.instance != b.instance) return {};
    return a.tries == b.tries || overlap(*first.run, *second.run) ? "an instance runs twice" : "";
  }
  if (first.run->request.spec->job.movable)
    return overlap(*first.run, *second.run) ? "a job runs in two places at once" : "";
  return (a.attempt < b.attempt ? first : second).evicted ? "" : "a job runs twice";
}

/// How many of a task's instances have succeeded in that attempt by then.
std::int32_t count_succeeded(const Runs& runs, const Attempt& attempt, TaskIndex task, Time by) {
  std::set<std::int32_t> instances;
  for (const auto& [run, evicted] : runs) {
    const RunId& id = run->request.id;
    if (id.attempt == attempt && id.task == task && run->result.kind == RunResult::Kind::kSucceeded &&
        run->result.end <= by)
      instances.insert(id.instance);
  }
  return static_cast<std::int32_t>(instances.size());
}

std::string check_runs(const Runs& runs) {
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const RunRequest& request = runs[i].run->request;
    if (request.id.tries > request.program().retries + 1) return "an instance is tried too often";
    for (const TaskIndex parent : request.task().after) {
      if (count_succeeded(runs, request.id.attempt, parent, runs[i].run->start) <
          request.spec->job.tasks[parent].instances)
        return "a task starts before its parent has succeeded";
    }
    for (std::size_t j = 0; j < i; ++j) {
      if (std::string fault = check_pair(runs[j], runs[i]); !fault.empty()) return fault;
    }
  }
  return {};
}

std::string check_state(const SimulationRecord& record, const JobRecord& job, const Runs& runs) {
  const Attempt last{job.id, job.attempt};
  if (job.state == JobState::kCancelled)
    return record.cancelled.contains(job.id) ? "" : "a job is cancelled that nobody cancelled";
  if (job.state == JobState::kFailed) {
    const auto is_final_failure = [&](const PlacedRun& each) {
      const RunRequest& request = each.run->request;
      return request.id.attempt == last && each.run->result.kind == RunResult::Kind::kFailed &&
             request.id.tries > request.program().retries;
    };
    return std::ranges::any_of(runs, is_final_failure) ? "" : "a job fails with tries left: " + job.message;
  }
  const JobSpecPtr spec = record.store.spec(job.id);
  for (TaskIndex task = 0; task < spec->job.tasks.size(); ++task) {
    if (count_succeeded(runs, last, task, kNever) < spec->job.tasks[task].instances)
      return "a job succeeds without all its instances";
  }
  return {};
}

}  // namespace

std::string broken_promise(const SimulationRecord& record) {
  std::map<JobId, Runs> by_job;
  for (const SimulatedHost& host : record.hosts) {
    if (over_commits(host)) return "a node is over-committed";
    for (const HostRun& run : host.runs)
      by_job[run.request.id.attempt.job].push_back({&run, record.evicted.contains(host.cluster.name)});
  }
  std::map<std::string, JobCounts> counts;
  for (const auto& [name, id] : record.acknowledged) {
    const std::optional<JobRecord> job = record.store.find(id);
    if (!job || job->name != name) return "an acknowledged job is lost";
    if (std::string fault = check_runs(by_job[id]); !fault.empty()) return fault;
    if (std::string fault = check_state(record, *job, by_job[id]); !fault.empty()) return fault;
    ++counts[job->queue].at(static_cast<std::size_t>(job->state));
  }
  if (record.store.last_id() != record.acknowledged.size()) return "a repeated submission makes a second job";
  return counts == record.store.counts() ? "" : "the queues' counts are wrong";
}

}  // namespace fedsched
