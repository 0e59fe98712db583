#include "common/model/job.hpp"

#include <algorithm>
#include <cmath>

#include "common/model/gang.hpp"

namespace fedsched {

std::int64_t Job::instances() const {
  std::int64_t total = 0;
  for (const Task& task : tasks) total += task.instances;
  return total;
}

bool Job::has_named_gangs() const {
  return std::ranges::any_of(tasks, [](const Task& task) { return !task.gang_name.empty(); });
}

Job Job::without_tasks() const {
  return {id,
          name,
          submit,
          {},
          priority,
          queue,
          allowed_clusters,
          preferred_clusters,
          max_wait,
          movable,
          has_images,
          user,
          preemptible,
          split,
          max_failed,
          kube_namespace,
          needs_current_agent};
}

std::vector<std::vector<TaskIndex>> children_of(const Job& job) {
  std::vector<std::vector<TaskIndex>> children(job.tasks.size());
  for (TaskIndex task = 0; task < job.tasks.size(); ++task) {
    for (const TaskIndex parent : job.tasks[task].after) children[parent].push_back(task);
  }
  return children;
}

std::vector<TaskIndex> topological_order(const Job& job) {
  const auto children = children_of(job);
  std::vector<std::size_t> parents_left(job.tasks.size());
  std::vector<TaskIndex> order;
  order.reserve(job.tasks.size());
  for (TaskIndex task = 0; task < job.tasks.size(); ++task) {
    parents_left[task] = job.tasks[task].after.size();
    if (parents_left[task] == 0) order.push_back(task);
  }
  for (std::size_t next = 0; next < order.size(); ++next) {
    for (const TaskIndex child : children[order[next]]) {
      if (--parents_left[child] == 0) order.push_back(child);
    }
  }
  return order;
}

std::vector<TaskIndex> find_cycle(const Job& job) {
  std::vector<bool> stuck(job.tasks.size(), true);
  for (const TaskIndex task : topological_order(job)) stuck[task] = false;
  const auto first = std::find(stuck.begin(), stuck.end(), true);
  if (first == stuck.end()) return {};

  // Every stuck task has a stuck parent, so following those must come round.
  std::vector<TaskIndex> walk;
  std::vector<bool> seen(job.tasks.size());
  auto task = static_cast<TaskIndex>(first - stuck.begin());
  while (!seen[task]) {
    seen[task] = true;
    walk.push_back(task);
    task = *std::ranges::find_if(job.tasks[task].after, [&](TaskIndex parent) { return stuck[parent]; });
  }
  walk.erase(walk.begin(), std::ranges::find(walk, task));
  return walk;
}

bool well_formed(const Job& job) {
  const auto sound = [&](const Task& task) {
    const std::int64_t gpu = task.demand.gpu;
    const auto is_positive = [](const auto& entry) { return entry.second > 0; };
    return !is_negative(task.demand) && std::ranges::all_of(task.demand.named.entries(), is_positive) &&
           task.checkpoint > 0 && (task.gang || task.gang_name.empty()) &&
           (gpu < kDevice || gpu % kDevice == 0) && task.instances >= 1 && task.instances <= kMaxInstances &&
           task.parallelism >= task.unit() && task.estimate >= 0 && std::ranges::min(task.rates) >= 0 &&
           std::ranges::all_of(task.after, [&](TaskIndex parent) { return parent < job.tasks.size(); });
  };
  const auto is_joined = [&](const Members& members) {
    const Task& first = job.tasks[members.front()];
    return std::ranges::all_of(members, [&](TaskIndex each) {
      return job.tasks[each].after == first.after && job.tasks[each].not_before == first.not_before;
    });
  };
  return !job.tasks.empty() && !job.queue.empty() && job.max_wait.value_or(0) >= 0 && job.max_failed >= 0 &&
         std::ranges::all_of(job.tasks, sound) && find_cycle(job).empty() &&
         (!job.has_named_gangs() || std::ranges::all_of(start_groups(job), is_joined));
}

std::vector<Time> paths_to_end(const Job& job, std::vector<Time> lengths) {
  if (std::ranges::all_of(job.tasks, [](const Task& task) { return task.after.empty(); })) return lengths;
  std::vector<Time> paths = lengths;
  const std::vector<TaskIndex> order = topological_order(job);
  for (std::size_t i = order.size(); i-- > 0;) {
    const Time path = std::min(paths[order[i]], kNever / 2);  // a chain of huge lengths must not overflow
    for (const TaskIndex parent : job.tasks[order[i]].after) {
      paths[parent] = std::max(paths[parent], lengths[parent] + path);
    }
  }
  return paths;
}

std::vector<Time> expected_run_times(const Job& job, const std::vector<Time>& predicted) {
  if (predicted.size() == job.tasks.size()) {
    std::vector<Time> lengths = predicted;
    for (Time& length : lengths) length = std::clamp<Time>(length, 0, kNever / 8);
    return lengths;
  }
  std::vector<Time> lengths(job.tasks.size());
  std::ranges::transform(job.tasks, lengths.begin(), &Task::estimate);
  return lengths;
}

bool has_rules(const Job& job) {
  return job.priority != 0 || job.queue != kDefaultQueue || !job.allowed_clusters.empty() ||
         !job.preferred_clusters.empty() || job.max_wait ||
         std::ranges::any_of(job.tasks, [](const Task& task) { return task.gang || !task.selector.empty(); });
}

}  // namespace fedsched
