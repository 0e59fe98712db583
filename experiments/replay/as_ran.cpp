#include "experiments/replay/as_ran.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/text.hpp"

namespace fedsched {
namespace {

/// Spreads a task's instances in even waves from its real start to its real end.
void add_real_runs(const TraceJob& entry, TaskIndex task, std::vector<Run>& runs) {
  constexpr Time kMostWaves = 64;
  const Time duration = entry.durations[task];
  const Time slack = entry.real_runs[task].span - duration;
  const std::int64_t instances = entry.job.tasks[task].instances;
  const std::int64_t waves =
      slack > 0 ? std::min({instances, kMostWaves, 2 + (slack / std::max<Time>(duration, 1))}) : 1;
  for (std::int64_t wave = 0; wave < waves; ++wave) {
    const Time start =
        entry.real_start(task) + (wave > 0 ? slack - (slack / (waves - 1) * (waves - 1 - wave)) : 0);
    const auto first = static_cast<std::int32_t>(instances * wave / waves);
    const auto count = static_cast<std::int32_t>(instances * (wave + 1) / waves) - first;
    runs.push_back(
        {entry.job.id, task, first, count, 0, 0, 0, start, start + duration + (waves > 1 ? 0 : slack)});
  }
}

std::vector<ClusterSample> samples_of(const Workload& workload, const std::vector<Run>& runs) {
  std::vector<ClusterSample> changes;
  for (const Run& run : runs) {
    const TraceJob& entry = workload.jobs[run.job];
    const Resources demand = entry.job.tasks[run.task].demand * run.count;
    changes.push_back({entry.submit_of(run.task), 0, {}, run.count});
    changes.push_back({run.start, 0, demand, -run.count});
    changes.push_back({run.end, 0, demand * -1, 0});
  }
  std::ranges::stable_sort(changes, {}, &ClusterSample::time);
  std::vector<ClusterSample> samples;
  ClusterSample state;
  for (const ClusterSample& change : changes) {
    state.time = change.time;
    state.used += change.used;
    state.ready_instances += change.ready_instances;
    (samples.empty() || samples.back().time != state.time ? samples.emplace_back() : samples.back()) = state;
  }
  return samples;
}

}  // namespace

void check_real_starts(const Case& input) {
  const Workload& workload = input.workload;
  if (input.pack > 0) throw InputError("a packing test has no times; leave out as-ran");
  if (workload.has_real_starts()) return;
  throw InputError(fmt::format("{}: as-ran needs the jobs' real starts{}", printable(input.name),
                               workload.why_no_starts.empty()
                                   ? ", and this workload has none; give a CSV the columns `submit` and "
                                     "`started`, or have sacct print Start"
                                   : ", but " + workload.why_no_starts));
}

Federation as_one_node(const Federation& federation) {
  NodeGroup all{.name = "all", .capacity = federation.capacity(), .is_one_node = true};
  Power power;
  double price = 0;
  for (const Cluster& cluster : federation.clusters) {
    for (const NodeGroup& group : cluster.groups) {
      power.idle_watts += group.power().idle_watts * group.count;
      power.busy_watts += group.power().busy_watts * group.count;
      price += group.price.value_or(0) * group.count;
    }
  }
  all.idle_watts = power.idle_watts;
  all.busy_watts = power.busy_watts;
  if (!federation.has_elastic_nodes()) all.price = price;
  return {{{"all clusters", {all}}}, federation.rules};
}

void log_as_ran(const Case& input, const ReplayInput& replay, const LogSink& sink) {
  std::map<JobId, std::string> refusals = refusals_of(replay);
  ReplayLog log;
  for (const TraceJob& entry : input.workload.jobs) {
    if (entry.real_runs.empty())
      refusals.try_emplace(entry.job.id, "the history does not say when it started");
    if (const auto refusal = refusals.find(entry.job.id); refusal != refusals.end()) {
      log.refusals.push_back({entry.job.id, refusal->second});
      continue;
    }
    for (TaskIndex task = 0; task < entry.real_runs.size(); ++task) add_real_runs(entry, task, log.runs);
  }
  std::ranges::stable_sort(log.runs, {}, &Run::start);
  log.samples = samples_of(input.workload, log.runs);
  sink(log);
}

std::string likely_scheduler(const Workload& workload) {
  if (workload.format == "kubectl") return "least-load";
  if (workload.format == "job store") return "learned";
  // Only a scheduler that backfills needs its users' time limits.
  const std::int64_t limited = std::ranges::count_if(
      workload.jobs, [](const TraceJob& entry) { return entry.job.tasks.front().estimate != kNoEstimate; });
  const bool is_hpc = workload.format == "sacct" || workload.format == "swf";
  return is_hpc || 2 * limited > std::ssize(workload.jobs) ? "easy" : "least-load";
}

}  // namespace fedsched
