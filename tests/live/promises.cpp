#include "tests/live/promises.hpp"

#include <algorithm>
#include <cmath>

#include "common/model/pieces.hpp"
#include "tests/support/referee_limits.hpp"

namespace fedsched {
namespace {

using HostRun = SimulatedHost::Run;

/// One instance of a job, with its task numbered as the whole job has it.
using Instance = std::pair<TaskIndex, std::int32_t>;

struct PlacedRun {
  const HostRun* run;
  Instance instance;
  /// Whether its cluster may have been given up, so that its results may not count.
  bool abandoned;

  [[nodiscard]] const RunId& id() const { return run->request.id; }
  [[nodiscard]] bool succeeded() const { return run->result.kind == RunResult::Kind::kSucceeded; }
  [[nodiscard]] bool failed() const {
    return run->result.kind == RunResult::Kind::kFailed && !run->preempted;
  }
};
using Runs = std::vector<PlacedRun>;

bool overlap(const HostRun& a, const HostRun& b) { return a.start < b.result.end && b.start < a.result.end; }

bool over_commits(const SimulatedHost& host) {
  std::vector<Resources> capacities;
  for (const NodeGroup& group : host.cluster.groups)
    capacities.insert(capacities.end(), static_cast<std::size_t>(group.count), usable_capacity(group));
  return std::ranges::any_of(host.runs, [&](const HostRun& run) {
    Resources used;
    for (const HostRun& other : host.runs) {
      if (other.request.node == run.request.node && other.start <= run.start && run.start < other.result.end)
        used += other.request.task().demand;
    }
    return !used.fits_in(capacities[run.request.node]);
  });
}

/// `first` is of the same attempt as `second`, or of an earlier one.
std::string check_pair(const Job& job, bool preemptible, const PlacedRun& first, const PlacedRun& second) {
  const bool is_same_instance = first.instance == second.instance;
  const bool at_once = overlap(*first.run, *second.run);
  if (first.id() == second.id()) return "an instance runs twice";
  if (first.id().attempt == second.id().attempt)
    return is_same_instance && at_once ? "an instance runs twice" : "";
  if (!is_same_instance && job.split) return "";
  if (at_once && (job.movable || !first.abandoned)) return "a job runs in two places at once";
  return first.abandoned || job.movable || job.split || preemptible ? "" : "a job runs twice";
}

bool are_partners(const Job& job, const Instance& a, const Instance& b) {
  return a == b || (job.tasks[a.first].gang && std::ranges::count(gang_of(job, a.first), b.first) > 0);
}

/// How many tries of the instance, or of its gang, have failed by then.
std::int32_t count_failures(const Job& job, const Runs& runs, const Instance& instance, Time by) {
  std::set<std::pair<Attempt, std::int32_t>> tries;
  for (const PlacedRun& each : runs) {
    if (each.failed() && each.run->result.end <= by && are_partners(job, instance, each.instance))
      tries.emplace(each.id().attempt, each.id().tries);
  }
  return static_cast<std::int32_t>(tries.size());
}

bool has_succeeded(const Runs& runs, const Instance& instance, Time by) {
  return std::ranges::any_of(runs, [&](const PlacedRun& each) {
    return each.instance == instance && each.succeeded() && each.run->result.end <= by;
  });
}

/// A gang may use the retries of whichever member has failed.
std::pair<std::int32_t, std::int32_t> least_and_most_retries(const JobSpec& spec, TaskIndex task) {
  std::set<std::int32_t> retries;
  for (const TaskIndex member : gang_of(spec.job, task)) retries.insert(spec.programs[member].retries);
  return {*retries.begin(), *retries.rbegin()};
}

/// How many instances of a task have not succeeded by then, and how many may have used up their retries.
struct Shortfall {
  std::int32_t unsuccessful = 0;
  std::int32_t exhausted = 0;
  std::int32_t neither = 0;
};

Shortfall shortfall_of(const JobSpec& spec, const Runs& runs, TaskIndex task, Time by) {
  Shortfall shortfall;
  for (std::int32_t i = 0; i < spec.job.tasks[task].instances; ++i) {
    const bool succeeded = has_succeeded(runs, {task, i}, by);
    const bool exhausted =
        count_failures(spec.job, runs, {task, i}, by) > least_and_most_retries(spec, task).first;
    shortfall.unsuccessful += succeeded ? 0 : 1;
    shortfall.exhausted += exhausted ? 1 : 0;
    shortfall.neither += succeeded || exhausted ? 0 : 1;
  }
  return shortfall;
}

/// A job that `resumes` keeps its results from one attempt to the next. Any other starts over.
std::string check_start(const JobSpec& spec, bool resumes, const Runs& runs, const PlacedRun& each) {
  const Task& task = spec.job.tasks[each.instance.first];
  const Time start = each.run->start;
  for (const TaskIndex parent : task.after) {
    const Shortfall shortfall = shortfall_of(spec, runs, parent, start);
    if (shortfall.neither > 0 || shortfall.unsuccessful > spec.job.max_failed)
      return "a task starts before its parent has succeeded";
  }
  Runs counted = runs;
  std::erase_if(counted, [&](const PlacedRun& other) {
    if (other.id().attempt == each.id().attempt) return other.id().tries == each.id().tries;
    // A cluster that was given up may go on, and cannot know what later attempts do.
    const bool is_later = other.id().attempt.number > each.id().attempt.number;
    return other.abandoned || (is_later && each.abandoned) || !resumes;
  });
  if (!task.gang && has_succeeded(counted, each.instance, start)) return "an instance runs twice";
  const std::int32_t failures = count_failures(spec.job, counted, each.instance, start);
  return failures <= least_and_most_retries(spec, each.instance.first).second
             ? ""
             : "an instance is tried too often";
}

std::string check_runs(const SimulationRecord& record, const JobSpec& spec, Runs runs) {
  std::ranges::stable_sort(runs, {}, [](const PlacedRun& each) { return each.id().attempt.number; });
  const bool preemptible = is_preemptible(record.input, spec.job);
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (runs[i].run->preempted && !preemptible) return "a job is stopped that is not preemptible";
    for (std::size_t j = 0; j < i; ++j) {
      if (std::string fault = check_pair(spec.job, preemptible, runs[j], runs[i]); !fault.empty())
        return fault;
    }
    if (std::string fault = check_start(spec, preemptible || spec.job.split, runs, runs[i]); !fault.empty())
      return fault;
  }
  return {};
}

bool is_excused(const SimulationRecord& record, const Job& job) {
  Case other = record.input;
  return record.changes.given_up.contains(job.id) ||
         std::ranges::any_of(record.changes.rules, [&](const Rules& rules) {
           other.federation.rules = rules;
           return !can_ever_run(other, job);
         });
}

std::string check_state(const SimulationRecord& record, const JobSpec& spec, const JobRecord& job,
                        const Runs& runs) {
  if (job.state == JobState::kCancelled)
    return record.cancelled.contains(job.id) ? "" : "a job is cancelled that nobody cancelled";
  if (job.state == JobState::kFailed && job.message.starts_with("the federation has changed"))
    return is_excused(record, spec.job) ? "" : "a job is given up that could run: " + job.message;
  Shortfall sum;
  for (TaskIndex task = 0; task < spec.job.tasks.size(); ++task) {
    const auto [unsuccessful, exhausted, neither] = shortfall_of(spec, runs, task, kNever);
    sum = {sum.unsuccessful + unsuccessful, sum.exhausted + exhausted, sum.neither + neither};
  }
  if (job.state == JobState::kFailed)
    return sum.exhausted > spec.job.max_failed ? "" : "a job fails with tries left: " + job.message;
  if (sum.neither > 0 || sum.unsuccessful > spec.job.max_failed)
    return "a job succeeds without all its instances";
  const bool adds_up = job.succeeded + job.failed == spec.job.instances() && job.failed >= sum.unsuccessful &&
                       job.failed <= sum.exhausted;
  return adds_up ? "" : "a job's counts of instances are wrong";
}

/// A silent cluster keeps to the quota that it last heard of, so only the highest that a queue has had is
/// sure.
bool exceeds_quota(const SimulationRecord& record, const Runs& runs) {
  return std::ranges::any_of(runs, [&](const PlacedRun& each) {
    const Time start = each.run->start;
    if (each.abandoned || start >= record.changes.restored_at.value_or(kNever)) return false;
    const std::string& queue = each.run->request.spec->job.queue;
    std::int64_t quota = 0;
    for (const Rules& rules : record.changes.rules) {
      const auto spec = std::ranges::find(rules.queues, queue, &QueueSpec::name);
      quota = std::max(quota, spec != rules.queues.end() ? spec->quota.cpu : kUnlimited);
    }
    std::int64_t used = 0;
    for (const auto& [other, instance, abandoned] : runs) {
      if (!abandoned && other->request.spec->job.queue == queue && other->start <= start &&
          start < other->result.end)
        used += other->request.task().demand.cpu;
    }
    return used > quota;
  });
}

/// The usage of a cluster that was given up is an estimate, so only the others' must be exact.
bool miscounts_usage(const SimulationRecord& record, const SimulatedHost& host, const Runs& runs) {
  const auto is_estimated = [&](const PlacedRun& each) {
    return each.abandoned && host.latest.contains(each.id());
  };
  if (record.evicted.contains(host.cluster.name) || std::ranges::any_of(runs, is_estimated)) return false;
  double difference = 0;
  const auto count = [&](const HostRun& run) {
    const Time length = std::max<Time>(run.result.end + host.skew - run.request.start, 0);
    difference += to_seconds(length) * static_cast<double>(run.request.task().demand.cpu) / kCore;
  };
  std::ranges::for_each(host.runs, count);
  for (const auto& [id, run] : host.unbegun) {
    if (run.request.spec->job.movable) return false;  // it may have been taken back unreported
    count(run);
  }
  for (const auto& [key, sums] : record.store.usage().between(0, kNever))
    difference -= key.cluster == host.cluster.name ? sums.spent.core_seconds : 0;
  return std::abs(difference) > 1e-3;
}

std::string check_jobs(const SimulationRecord& record, std::map<JobId, Runs> by_job) {
  std::set<JobId> ids;
  for (const auto& [name, id] : record.acknowledged) {
    if (!ids.insert(id).second) return "two jobs have one id";
    if (record.changes.set_back.contains(id)) continue;
    const std::optional<JobRecord> job = record.store.find(id);
    if (!job || job->name != name) return "an acknowledged job is lost";
    const JobSpecPtr spec = record.store.spec(id);
    if (std::string fault = check_runs(record, *spec, by_job[id]); !fault.empty())
      return fault.append(": ").append(name);
    if (std::string fault = check_state(record, *spec, *job, by_job[id]); !fault.empty())
      return fault.append(": ").append(name);
  }
  std::map<std::string, JobCounts> counts;
  for (const JobRecord& job : record.store.list({}, 1'000'000, 1'000'000)) {
    if (!ids.contains(job.id)) return "a repeated submission makes a second job";
    ++counts[job.queue].at(static_cast<std::size_t>(job.state));
  }
  return counts == record.store.counts() ? "" : "the queues' counts are wrong";
}

}  // namespace

std::string broken_promise(const SimulationRecord& record) {
  std::map<JobId, Runs> by_job;
  for (const SimulatedHost& host : record.hosts) {
    if (over_commits(host)) return "a node is over-committed";
    for (const HostRun& run : host.runs) {
      const RunRequest& request = run.request;
      const bool was_lost = host.last_lapse >= run.start && request.spec->job.movable;
      by_job[whole_of(request.id.attempt.job)].push_back(
          {&run,
           {request.task().position_in_whole.value_or(request.id.task), request.id.instance},
           was_lost || record.evicted.contains(host.cluster.name)});
    }
  }
  if (std::string fault = check_jobs(record, by_job); !fault.empty()) return fault;
  Runs all;
  for (const auto& [id, runs] : by_job) all.insert(all.end(), runs.begin(), runs.end());
  if (exceeds_quota(record, all)) return "a queue exceeds its quota";
  const auto miscounts = [&](const SimulatedHost& host) { return miscounts_usage(record, host, all); };
  return !record.changes.restored_at && std::ranges::any_of(record.hosts, miscounts) ? "usage is miscounted"
                                                                                     : "";
}

}  // namespace fedsched
