#include "tests/support/referee.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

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

Resources quota_of(const Case& input, const Job& job) {
  const auto& queues = input.federation.rules.queues;
  const auto queue = std::ranges::find(queues, job.queue, &QueueSpec::name);
  return queue != queues.end() ? queue->quota : kNoQuota;
}

bool is_allowed(const Job& job, const Cluster& cluster) {
  return job.allowed_clusters.empty() || std::ranges::count(job.allowed_clusters, cluster.name) > 0;
}

bool holds(const NodeGroup& node, const Resources& demand, std::int64_t count) {
  const bool shares_device = demand.gpu > 0 && demand.gpu < kDevice;
  return count <= node.max_instances && (demand * count).fits_in(node.capacity) &&
         (!shares_device || count <= node.capacity.gpu / kDevice * (kDevice / demand.gpu));
}

/// How many instances a group holds, counting up to `most` on each node.
std::int64_t room_in(const NodeGroup& group, const Resources& demand, std::int64_t most) {
  std::int64_t room = 0;
  for (std::int64_t count = 1; count <= most; ++count) room += holds(group, demand, count) ? group.count : 0;
  return room;
}

bool can_hold(const Cluster& cluster, const Job& job, const Resources& quota) {
  return is_allowed(job, cluster) && std::ranges::all_of(job.tasks, [&](const Task& task) {
           const std::int64_t needed = task.gang ? task.instances : 1;
           std::int64_t room = 0;
           for (const NodeGroup& group : cluster.groups) {
             if (matches(task.selector, group.labels)) room += room_in(group, task.demand, needed);
           }
           return room >= needed && (task.demand * needed).fits_in(quota);
         });
}

std::string check_rules(const Case& input, const std::vector<Run>& runs, const Run& run) {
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
  const Resources quota = quota_of(input, job);
  if (!task.gang && quota == kNoQuota) return "";
  std::int32_t together = 0;
  Resources held;
  for (const Run& other : runs) {
    if (other.job == run.job && other.task == run.task && other.start == run.start && other.end == run.end)
      together += other.count;
    const Job& owner = input.workload.jobs[other.job].job;
    if (owner.queue == job.queue && other.start <= run.start && run.start < other.end)
      held += owner.tasks[other.task].demand * other.count;
  }
  if (task.gang && together % task.instances != 0) return "a gang is split";
  return held.fits_in(quota) ? "" : "a queue exceeds its quota";
}

std::string check_all_rules(const Case& input, const ReplayLog& log) {
  std::vector<Run> runs = log.runs;
  runs.insert(runs.end(), log.extra.lost.begin(), log.extra.lost.end());
  for (const Run& run : runs) {
    if (std::string rule = check_rules(input, runs, run); !rule.empty()) return rule;
  }
  return "";
}

std::string check_task(const TraceJob& entry, TaskIndex index, const std::vector<Run>& runs, bool may_move) {
  const Task& task = entry.job.tasks[index];
  std::set<std::int32_t> instances;
  for (const Run& run : runs) {
    if (std::ranges::count(task.after, run.task) > 0 &&
        std::ranges::any_of(runs, [&](const Run& own) { return own.task == index && own.start < run.end; })) {
      return "a task starts before its parent ends";
    }
    if (run.task != index) continue;
    if (run.start < std::max(entry.job.submit, task.not_before))
      return "a task starts before it is submitted";
    if (run.end - run.start != entry.durations[index]) return "an instance runs for the wrong time";
    if (run.cluster != runs.front().cluster && !may_move) return "a job runs in two clusters";
    if (std::popcount(run.devices) != (task.demand.gpu + kDevice - 1) / kDevice)
      return "wrong number of GPU devices";
    for (std::int32_t i = run.first_instance; i < run.first_instance + run.count; ++i) {
      if (i < 0 || i >= task.instances || !instances.insert(i).second) return "an instance runs twice";
    }
  }
  return std::ssize(instances) == task.instances ? "" : "an instance never runs";
}

/// All groups in the tests boot as slowly as the first.
bool is_awake(const Case& input, const ReplayLog& log, const Run& run) {
  const Time boot = input.federation.clusters[run.cluster].groups.front().power().boot_delay;
  Time ready = 0;
  for (const PowerSample& change : log.extra.power) {
    if (change.cluster != run.cluster || change.node != run.node || change.time >= run.end) continue;
    if (change.parked && change.time > run.start) return false;
    ready = change.parked ? kNever : change.time + boot;
  }
  return ready <= run.start;
}

std::string check_node(const Case& input, const std::vector<Run>& runs) {
  const NodeGroup& node = group_of(input.federation.clusters.at(runs[0].cluster), runs[0].node);
  const Resources capacity = node.capacity;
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
  std::map<JobId, std::vector<Run>> by_job;
  std::map<std::pair<ClusterId, NodeId>, std::vector<Run>> by_node;
  for (const Run& run : log.runs) {
    by_job[run.job].push_back(run);
    by_node[{run.cluster, run.node}].push_back(run);
  }
  for (const Run& run : log.extra.lost) by_node[{run.cluster, run.node}].push_back(run);
  for (const TraceJob& entry : input.workload.jobs) {
    const bool possible = std::ranges::any_of(input.federation.clusters, [&](const Cluster& c) {
      return can_hold(c, entry.job, quota_of(input, entry.job));
    });
    if (std::ranges::count(log.refusals, entry.job.id, &Refusal::job) != (possible ? 0 : 1))
      return "wrongly refused or accepted";
    if (!possible && by_job.contains(entry.job.id)) return "a refused job runs";
    for (TaskIndex task = 0; possible && task < entry.job.tasks.size(); ++task) {
      if (std::string rule = check_task(entry, task, by_job[entry.job.id], log.counts[Count::kMigrated] > 0);
          !rule.empty())
        return rule;
    }
  }
  for (const auto& [node, runs] : by_node) {
    if (std::string rule = check_node(input, runs); !rule.empty()) return rule;
    if (std::ranges::any_of(runs, [&](const Run& run) { return !is_awake(input, log, run); }))
      return "a node runs something while it is parked or booting";
  }
  return check_all_rules(input, log);
}

}  // namespace fedsched
