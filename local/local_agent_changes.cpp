// The part of LocalAgent for instances that do not simply start and end: lost, evicted, abandoned, resumed or
// overdue.
#include <algorithm>

#include "local/local_agent.hpp"

namespace fedsched {

void LocalAgent::lose(Time now, LaunchId id) {
  lose_where(now, [&](LaunchId each) { return each == id; });
}

void LocalAgent::fail(Time now, std::span<const NodeId> nodes) {
  lose_where(now, [&](LaunchId id) {
    return std::ranges::any_of(launches_[id].launch.slots, [&](const Slot& slot) {
      return std::ranges::binary_search(nodes, slot.node);
    });
  });
  for (const NodeId node : nodes) {
    if (outages_.at(node)++ == 0) down_ += nodes_.capacity(node);
    nodes_.close(node);
  }
  reserved_.give_up();
}

void LocalAgent::repair(std::span<const NodeId> nodes) {
  for (const NodeId node : nodes) {
    require(outages_.at(node) > 0, "a node fails before it is repaired");
    if (--outages_[node] == 0) down_ -= nodes_.capacity(node);
    nodes_.open(node);
  }
}

void LocalAgent::lose_where(Time now, const std::function<bool(LaunchId)>& hit) {
  paused_.reset();
  rules_.drop_reservation();
  std::set<std::pair<JobId, TaskIndex>> gangs;
  for (LaunchId id = 0; id < launches_.limit(); ++id) {
    const Launch& launch = launches_[id].launch;
    if (launches_[id].count > 0 && launch.spec->gang && hit(id)) gangs.emplace(launch.job, launch.task);
  }
  for (LaunchId id = 0; id < launches_.limit(); ++id) {
    const RunningLaunch& running = launches_[id];
    const std::int32_t count = running.count;
    if (count == 0 || running.orphaned ||
        (!hit(id) && !gangs.contains({running.launch.job, running.launch.task})))
      continue;
    release(now, id);
    stops_.push_back(id);
    queue_.requeue(now, running.ref, running.launch.first_instance, count);
  }
}

void LocalAgent::evict(Time now, JobId job) {
  std::vector<InstanceRange> left;
  for (LaunchId id = 0; id < launches_.limit(); ++id) {
    const RunningLaunch& running = launches_[id];
    if (running.count == 0 || running.launch.job != job) continue;
    left.push_back({running.launch.task, running.launch.first_instance, running.count});
    release(now, id);
    stops_.push_back(id);
  }
  const std::optional<std::vector<InstanceRange>> unstarted = queue_.evict(job);
  if (!unstarted) return;
  forget(job);
  left.insert(left.end(), unstarted->begin(), unstarted->end());
  std::ranges::sort(left);
  std::vector<InstanceRange>& joined = news_.evicted.emplace_back(Remainder{job, {}}).instances;
  for (const InstanceRange& range : left) {
    if (!joined.empty() && joined.back().task == range.task &&
        joined.back().first + joined.back().count == range.first) {
      joined.back().count += range.count;
    } else {
      joined.push_back(range);
    }
  }
}

void LocalAgent::abandon(JobId job) {
  rules_.drop_reservation();
  for (LaunchId id = 0; id < launches_.limit(); ++id) {
    RunningLaunch& running = launches_[id];
    if (running.count == 0 || running.orphaned || running.launch.job != job) continue;
    queue_.release(running.ref, running.count);
    running.orphaned = true;
  }
  if (queue_.evict(job)) forget(job);
}

void LocalAgent::restore(Time now, const Assign& assign, std::span<const std::int32_t> waiting,
                         std::span<const std::int32_t> running) {
  std::vector<InstanceRange> remaining;
  for (TaskIndex task = 0; task < waiting.size(); ++task) {
    placer_->note_arrival(assign.job->tasks[task]);
    if (waiting[task] > 0) remaining.push_back({task, 0, waiting[task]});
  }
  queue_.add(now, assign.job, remaining, assign.max_wait, assign.overtaken, running);
}

LaunchId LocalAgent::resume(Time now, JobId job, TaskIndex task, Slot slot, Time start) {
  const TaskRef ref = queue_.ref_of(job, task);
  if (slot.devices == 0) slot.devices = nodes_.tightest_devices(slot.node, queue_.task(ref).demand.gpu);
  nodes_.reserve(slot, queue_.task(ref).demand);
  return track(now, ref, {&slot, 1}, start);
}

void LocalAgent::occupy(NodeId node, const Occupancy& others) {
  paused_.reset();
  rules_.drop_reservation();
  nodes_.occupy(node, others);
  reserved_.review();
}

bool LocalAgent::move(LaunchId id, NodeId node) {
  Launch& launch = launches_[id].launch;
  const Resources& demand = launch.spec->demand;
  if (!demand.fits_in(nodes_.room(node))) return false;
  paused_.reset();
  rules_.drop_reservation();
  nodes_.release(launch.slots.front(), demand);
  reserved_.note_finish(launch.slots);
  launch.slots.front() = {node, 1, nodes_.tightest_devices(node, demand.gpu)};
  nodes_.reserve(launch.slots.front(), demand);
  reserved_.note_start(launch.slots, launches_[id].expected_end);
  return true;
}

Time LocalAgent::extend(Time now, LaunchId id) {
  RunningLaunch& running = launches_[id];
  const Amounts demand = to_amounts(running.launch.spec->demand) * running.count;
  const Time elapsed = std::max(now - running.start, kSecond);
  running_work_.start(now, now + elapsed, demand);
  running_work_.finish(now, running.corrected_end, demand);
  if (!running.orphaned) queue_.raise_estimate(running.ref, 2 * elapsed);
  return running.corrected_end = now + elapsed;
}

}  // namespace fedsched
