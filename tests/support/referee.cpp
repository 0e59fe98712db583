#include "tests/support/referee.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "tests/support/referee_limits.hpp"
#include "tests/support/referee_preemption.hpp"

namespace fedsched {
namespace {

const NodeGroup& group_of(const Cluster& cluster, NodeId node) {
  static const NodeGroup none{"none", 0, {-1, -1, -1}};
  auto rest = static_cast<std::int32_t>(node);
  for (const NodeGroup& group : cluster.groups) {
    rest -= group.count;
    if (rest < 0) return group;
  }
  return none;
}

std::string check_place(const Case& input, const Run& run) {
  const Job& job = input.workload.jobs[run.job].job;
  const Task& task = job.tasks[run.task];
  const Cluster& cluster = input.federation.clusters.at(run.cluster);
  if (!is_allowed(job, cluster)) return "a job runs in a cluster that it does not allow";
  if (!matches(task.selector, group_of(cluster, run.node).labels))
    return "a task runs on a node without its labels";
  for (const Outage& outage : input.outages) {
    if (outage.cluster == run.cluster && outage.node.value_or(run.node) == run.node &&
        run.start < outage.end && outage.start < run.end)
      return "a node runs something while it is down";
  }
  if (run.start < std::max(job.submit, task.not_before)) return "a task starts before it is submitted";
  return std::popcount(run.devices) == (task.demand.gpu + kDevice - 1) / kDevice
             ? ""
             : "wrong number of GPU devices";
}

/// One job's runs.
struct JobRuns {
  std::vector<Run> finished;
  std::vector<Run> lost;
  std::vector<Run> all;
};

/// Whether each instance of the run's gang starts with it, in its cluster, or has finished before.
bool starts_with_its_gang(const Job& job, const JobRuns& runs, const Run& run) {
  return std::ranges::all_of(gang_of(job, run.task), [&](TaskIndex member) {
    std::int32_t count = 0;
    for (const Run& other : runs.all)
      count +=
          other.task == member && other.start == run.start && other.cluster == run.cluster ? other.count : 0;
    for (const Run& other : runs.finished)
      count += other.task == member && other.start < run.start && other.end <= run.start ? other.count : 0;
    return count > 0 && count % job.tasks[member].instances == 0;
  });
}

std::string check_order(const Job& job, const JobRuns& runs, const Run& run) {
  for (const Run& other : runs.finished) {
    if (std::ranges::count(job.tasks[run.task].after, other.task) > 0 && run.start < other.end)
      return "a task starts before its parent ends";
  }
  return !job.tasks[run.task].gang || starts_with_its_gang(job, runs, run) ? "" : "a gang is split";
}

std::string check_instance(const TraceJob& entry, const JobRuns& runs, const Run& last,
                           std::int32_t instance) {
  const Time checkpoint = entry.job.tasks[last.task].checkpoint;
  Time left = entry.durations[last.task];
  Time free_from = 0;
  for (const Run& run : runs.lost) {
    if (run.task != last.task || instance < run.first_instance || instance >= run.first_instance + run.count)
      continue;
    if (run.start < free_from) return "an instance runs in two places at once";
    free_from = run.end;
    left -= (run.end - run.start) / checkpoint * checkpoint;
  }
  if (last.start < free_from) return "an instance runs in two places at once";
  return last.end - last.start == left ? "" : "an instance runs for the wrong time";
}

std::string check_task(const TraceJob& entry, TaskIndex index, const JobRuns& runs) {
  const Task& task = entry.job.tasks[index];
  std::set<std::int32_t> instances;
  for (const Run& run : runs.finished) {
    for (std::int32_t i = run.first_instance; run.task == index && i < run.first_instance + run.count; ++i) {
      if (i < 0 || i >= task.instances || !instances.insert(i).second) return "an instance runs twice";
      if (std::string rule = check_instance(entry, runs, run, i); !rule.empty()) return rule;
    }
  }
  return std::ssize(instances) == task.instances ? "" : "an instance never runs";
}

/// Only a split job runs in two clusters at once. Any other changes its cluster only if it has lost work or
/// has migrated.
bool keeps_to_one_cluster(const ReplayLog& log, const JobRuns& runs, const Run& run) {
  const bool may_move = !runs.lost.empty() || log.counts[Count::kMigrated] > 0;
  return std::ranges::all_of(runs.all, [&](const Run& other) {
    return other.cluster == run.cluster || (may_move && (other.end <= run.start || run.end <= other.start));
  });
}

std::string check_job(const Case& input, const ReplayLog& log, const TraceJob& entry, const JobRuns& runs) {
  const bool possible = can_ever_run(input, entry.job);
  if (std::ranges::count(log.refusals, entry.job.id, &Refusal::job) != (possible ? 0 : 1))
    return "wrongly refused or accepted";
  if (!possible) return runs.all.empty() ? "" : "a refused job runs";
  for (TaskIndex task = 0; task < entry.job.tasks.size(); ++task) {
    if (std::string rule = check_task(entry, task, runs); !rule.empty()) return rule;
  }
  for (const Run& run : runs.all) {
    if (std::string rule = check_place(input, run); !rule.empty()) return rule;
    if (std::string rule = check_order(entry.job, runs, run); !rule.empty()) return rule;
    if (!entry.job.split && !keeps_to_one_cluster(log, runs, run)) return "a job runs in two clusters";
  }
  return "";
}

/// All groups in the tests boot as slowly as the first.
bool is_awake(const Case& input, const ReplayLog& log, const Run& run) {
  const Time boot = group_of(input.federation.clusters[run.cluster], run.node).power().boot_delay;
  Time ready = 0;
  for (const PowerSample& change : log.extra.power) {
    if (change.cluster != run.cluster || change.node != run.node || change.time >= run.end) continue;
    if (change.parked && change.time > run.start) return false;
    ready = change.parked ? kNever : change.time + boot;
  }
  return ready <= run.start || run.start == run.end;
}

std::string check_node(const Case& input, const std::vector<Run>& runs) {
  const NodeGroup& node = group_of(input.federation.clusters.at(runs[0].cluster), runs[0].node);
  const Resources capacity = usable_capacity(node);
  for (const Run& starting : runs) {
    Resources used;
    std::int32_t instances = 0;
    std::map<int, std::int64_t> devices;
    for (const Run& run : runs) {
      if (&run != &starting && (run.start > starting.start || run.end <= starting.start)) continue;
      if (&run != &starting && starting.start == starting.end && run.start == starting.start)
        continue;  // it may follow
      const Resources& demand = input.workload.jobs[run.job].job.tasks[run.task].demand;
      used += demand * run.count;
      instances += run.count;
      for (DeviceSet rest = run.devices; rest != 0; rest &= rest - 1) {
        const int device = std::countr_zero(rest);
        devices[device] += std::min(demand.gpu, kDevice) * run.count;
        if (devices[device] > kDevice || device >= capacity.gpu / kDevice)
          return "a GPU device is over-committed";
      }
    }
    if (!used.fits_in(capacity) || instances > node.max_instances) return "a node is over-committed";
  }
  return "";
}

}  // namespace

std::string broken_rule(const Case& input, const ReplayLog& log) {
  std::vector<Run> all = log.runs;
  all.insert(all.end(), log.extra.lost.begin(), log.extra.lost.end());
  std::map<JobId, JobRuns> by_job;
  std::map<std::pair<ClusterId, NodeId>, std::vector<Run>> by_node;
  for (const Run& run : log.runs) by_job[run.job].finished.push_back(run);
  for (const Run& run : log.extra.lost) by_job[run.job].lost.push_back(run);
  for (const Run& run : all) {
    by_job[run.job].all.push_back(run);
    by_node[{run.cluster, run.node}].push_back(run);
  }
  for (const TraceJob& entry : input.workload.jobs) {
    if (std::string rule = check_job(input, log, entry, by_job[entry.job.id]); !rule.empty()) return rule;
  }
  for (const auto& [node, runs] : by_node) {
    if (std::string rule = check_node(input, runs); !rule.empty()) return rule;
    if (std::ranges::any_of(runs, [&](const Run& run) { return !is_awake(input, log, run); }))
      return "a node runs something while it is parked or booting";
  }
  const std::string rule = broken_limit(input, all);
  return rule.empty() ? broken_preemption_rule(input, log) : rule;
}

}  // namespace fedsched
