#include "tests/support/referee_limits.hpp"

#include <algorithm>
#include <map>

namespace fedsched {
namespace {

using ByName = std::map<std::string, std::int64_t>;

ByName by_name(const Resources& amounts) {
  ByName all = {{"cpu", amounts.cpu}, {"memory", amounts.memory}, {"gpu", amounts.gpu}};
  all.insert(amounts.named.entries().begin(), amounts.named.entries().end());
  return all;
}

bool is_within_quota(const Resources& used, const Resources& quota) {
  ByName amounts = by_name(used);
  return std::ranges::all_of(by_name(quota),
                             [&](const auto& limit) { return amounts[limit.first] <= limit.second; });
}

/// `firm` is, by queue, the work that cannot be preempted.
bool borrows_a_guarantee(const Case& input, const std::map<std::string, Resources>& firm) {
  Resources capacity;
  for (const Cluster& cluster : input.federation.clusters) {
    for (const NodeGroup& group : cluster.groups) capacity += usable_capacity(group) * group.count;
  }
  std::map<std::string, Resources> claims = firm;
  Resources guaranteed;
  for (const QueueSpec& queue : input.federation.rules.queues) {
    claims[queue.name] = most_of(claims[queue.name], queue.guarantee);
    guaranteed += queue.guarantee;
  }
  Resources claimed;
  for (const auto& [queue, claim] : claims) claimed += claim;
  return std::ranges::any_of(by_name(guaranteed), [&](const auto& each) {
    return each.second > 0 && by_name(claimed)[each.first] > by_name(capacity)[each.first];
  });
}

bool holds(const NodeGroup& node, const Resources& demand, std::int64_t count) {
  const bool shares_device = demand.gpu > 0 && demand.gpu < kDevice;
  return count <= node.max_instances && (demand * count).fits_in(usable_capacity(node)) &&
         (!shares_device || count <= node.capacity.gpu / kDevice * (kDevice / demand.gpu));
}

bool holds_task(const Cluster& cluster, const Task& task) {
  std::int64_t room = 0;
  for (const NodeGroup& group : cluster.groups) {
    for (std::int64_t count = 1; count <= task.unit() && matches(task.selector, group.labels); ++count)
      room += holds(group, task.demand, count) ? group.count : 0;
  }
  return room >= task.unit();
}

struct TrialNode {
  const NodeGroup* group;
  Resources room;
  std::int32_t slots;
  /// What is free on each GPU.
  std::vector<std::int64_t> devices;
};

/// Each way to put one more instance on the node.
std::vector<TrialNode> with_instance(TrialNode node, const Task& task) {
  if (node.slots-- == 0 || !task.demand.fits_in(node.room) || !matches(task.selector, node.group->labels))
    return {};
  node.room -= task.demand;
  std::int64_t gpu = task.demand.gpu;
  for (std::int64_t& free : node.devices) {
    if (gpu >= kDevice && free == kDevice) gpu -= std::exchange(free, 0);
  }
  if (gpu == 0) return {node};
  std::vector<TrialNode> ways;
  std::ranges::sort(node.devices);
  for (std::size_t i = 0; i < node.devices.size(); ++i) {
    if (node.devices[i] >= gpu && (i == 0 || node.devices[i - 1] != node.devices[i]))
      ways.emplace_back(node).devices[i] -= gpu;
  }
  return ways;
}

bool place_all(std::vector<TrialNode>& nodes, std::span<const Task* const> instances,
               std::size_t first_node) {
  if (instances.empty()) return true;
  const bool is_next_alike = instances.size() > 1 && instances[1] == instances[0];
  for (std::size_t node = first_node; node < nodes.size(); ++node) {
    for (TrialNode& way : with_instance(nodes[node], *instances.front())) {
      std::swap(nodes[node], way);
      if (place_all(nodes, instances.subspan(1), is_next_alike ? node : 0)) return true;
      std::swap(nodes[node], way);
    }
  }
  return false;
}

bool holds_gang(const Cluster& cluster, const Job& job, const std::vector<TaskIndex>& members) {
  if (!std::ranges::all_of(members, [&](TaskIndex task) { return holds_task(cluster, job.tasks[task]); }))
    return false;
  if (members.size() == 1) return true;
  std::vector<TrialNode> nodes;
  for (const NodeGroup& group : cluster.groups) {
    const std::vector devices(static_cast<std::size_t>(group.capacity.gpu / kDevice), kDevice);
    nodes.insert(nodes.end(), static_cast<std::size_t>(group.count),
                 {&group, usable_capacity(group), group.max_instances, devices});
  }
  std::vector<const Task*> instances;
  for (const TaskIndex task : members)
    instances.insert(instances.end(), static_cast<std::size_t>(job.tasks[task].instances), &job.tasks[task]);
  return place_all(nodes, instances, 0);
}

}  // namespace

QueueSpec queue_of(const Case& input, const Job& job) {
  const auto& queues = input.federation.rules.queues;
  const auto queue = std::ranges::find(queues, job.queue, &QueueSpec::name);
  return queue != queues.end() ? *queue : QueueSpec();
}

bool is_preemptible(const Case& input, const Job& job) {
  return job.preemptible.value_or(queue_of(input, job).preemptible);
}

bool is_allowed(const Job& job, const Cluster& cluster) {
  return job.allowed_clusters.empty() || std::ranges::count(job.allowed_clusters, cluster.name) > 0;
}

std::vector<TaskIndex> gang_of(const Job& job, TaskIndex task) {
  const std::string& name = job.tasks[task].gang_name;
  std::vector<TaskIndex> members;
  for (TaskIndex other = 0; other < job.tasks.size(); ++other) {
    if (other == task || (!name.empty() && job.tasks[other].gang_name == name)) members.push_back(other);
  }
  return members;
}

Resources usable_capacity(const NodeGroup& node) {
  if (node.capacity.named.lists("ephemeral-storage")) return node.capacity;
  return node.capacity + Resources{0, 0, 0, Resources::Named({{"ephemeral-storage", std::int64_t{1} << 48}})};
}

bool can_ever_run(const Case& input, const Job& job) {
  const QueueSpec queue = queue_of(input, job);
  if (input.federation.rules.strict_queues && queue.name.empty()) return false;
  std::vector<const Cluster*> homes;
  for (TaskIndex task = 0; task < job.tasks.size(); ++task) {
    if (task == 0 || job.split) {
      homes.clear();
      for (const Cluster& cluster : input.federation.clusters) homes.push_back(&cluster);
    }
    const std::vector<TaskIndex> members = gang_of(job, task);
    std::erase_if(homes, [&](const Cluster* cluster) {
      return !is_allowed(job, *cluster) || !holds_gang(*cluster, job, members);
    });
    Resources demand;
    for (const TaskIndex member : members) demand += job.tasks[member].demand * job.tasks[member].unit();
    if (homes.empty() || !is_within_quota(demand, queue.quota) ||
        (!is_preemptible(input, job) && borrows_a_guarantee(input, {{job.queue, demand}})))
      return false;
  }
  return true;
}

std::string broken_limit(const Case& input, const std::vector<Run>& runs) {
  const bool has_guarantees = input.federation.rules.guaranteed() != Resources();
  for (const Run& starting : runs) {
    const Job& starter = input.workload.jobs[starting.job].job;
    const Resources quota = queue_of(input, starter).quota;
    if (quota == kNoQuota && !has_guarantees) continue;
    Resources held;
    std::map<std::string, Resources> firm;
    for (const Run& run : runs) {
      if (run.start > starting.start || run.end <= starting.start) continue;
      const Job& job = input.workload.jobs[run.job].job;
      const Resources demand = job.tasks[run.task].demand * run.count;
      if (job.queue == starter.queue) held += demand;
      if (has_guarantees && !is_preemptible(input, job)) firm[job.queue] += demand;
    }
    if (!is_within_quota(held, quota)) return "a queue exceeds its quota";
    if (has_guarantees && borrows_a_guarantee(input, firm))
      return "work that cannot be preempted borrows a guarantee";
  }
  return "";
}

}  // namespace fedsched
