#include "local/running_launches.hpp"

#include <algorithm>
#include <set>

#include "common/base/error.hpp"

namespace fedsched {

LaunchId RunningLaunches::add(Time now, TaskRef ref, std::span<const Slot> slots, Time start) {
  const QueuedJobs& jobs = queue_.jobs();
  const Task& task = jobs.task(ref);
  std::int32_t count = 0;
  for (const Slot& slot : slots) count += slot.count;

  const LaunchId id = table_.acquire();
  RunningLaunch& running = table_[id];
  running.launch.job = jobs.job(ref).id;
  running.launch.task = ref.task;
  running.launch.first_instance = jobs.progress(ref).next_instance;
  running.launch.slots.assign(slots.begin(), slots.end());
  running.launch.spec = &task;
  running.ref = ref;
  running.count = count;
  running.start = start;
  running.corrected_end = running.expected_end = start + jobs.estimate(ref);
  running.orphaned = false;
  ends_.note_start(id);
  if (queue_.ranker().plans()) reserved_.note_start(slots, running.expected_end);
  work_.start(now, running.expected_end, to_amounts(task.demand) * count);
  return id;
}

LaunchId RunningLaunches::adopt(Time now, TaskRef ref, Slot slot, Time start) {
  const Resources& demand = queue_.jobs().task(ref).demand;
  if (slot.devices == 0) slot.devices = nodes_.tightest_devices(slot.node, demand.gpu);
  nodes_.reserve(slot, demand);
  return add(now, ref, {&slot, 1}, start);
}

void RunningLaunches::release(Time now, LaunchId id) {
  RunningLaunch& running = table_[id];
  const Resources demand = running.launch.spec->demand;
  for (const Slot& slot : running.launch.slots) nodes_.release(slot, demand);
  if (queue_.ranker().plans()) reserved_.note_finish(running.launch.slots);
  work_.finish(now, running.corrected_end, to_amounts(demand) * running.count);
  if (!running.orphaned) queue_.release(running.ref, running.count);
  ends_.note_end(id);
  running.count = 0;
  table_.release(id);
}

bool RunningLaunches::finish(Time now, LaunchId id) {
  const RunningLaunch& running = table_[id];
  const std::int32_t count = running.count;
  require(count > 0, "a launch finishes once");
  release(now, id);
  return !running.orphaned && queue_.finish(now, running.ref, count, running.start);
}

template <class IsLost>
void RunningLaunches::requeue_if(Time now, const IsLost& is_lost) {
  std::set<std::pair<JobId, TaskIndex>> gangs;
  for (LaunchId id = 0; id < table_.limit(); ++id) {
    const Launch& launch = table_[id].launch;
    if (table_[id].count > 0 && launch.spec->gang && is_lost(id)) gangs.emplace(launch.job, launch.task);
  }
  for (LaunchId id = 0; id < table_.limit(); ++id) {
    const RunningLaunch& running = table_[id];
    const std::int32_t count = running.count;
    if (count == 0 || running.orphaned ||
        (!is_lost(id) && !gangs.contains({running.launch.job, running.launch.task})))
      continue;
    release(now, id);
    stops_.push_back(id);
    queue_.requeue(now, running.ref, running.launch.first_instance, count);
  }
}

void RunningLaunches::requeue(Time now, LaunchId id) {
  requeue_if(now, [&](LaunchId each) { return each == id; });
}

void RunningLaunches::requeue_on(Time now, std::span<const NodeId> nodes) {
  requeue_if(now, [&](LaunchId id) {
    return std::ranges::any_of(table_[id].launch.slots, [&](const Slot& slot) {
      return std::ranges::binary_search(nodes, slot.node);
    });
  });
}

std::vector<InstanceRange> RunningLaunches::stop_job(Time now, JobId job) {
  std::vector<InstanceRange> stopped;
  for (LaunchId id = 0; id < table_.limit(); ++id) {
    const RunningLaunch& running = table_[id];
    if (running.count == 0 || running.launch.job != job) continue;
    stopped.push_back({running.launch.task, running.launch.first_instance, running.count});
    release(now, id);
    stops_.push_back(id);
  }
  return stopped;
}

void RunningLaunches::orphan(JobId job) {
  for (LaunchId id = 0; id < table_.limit(); ++id) {
    RunningLaunch& running = table_[id];
    if (running.count == 0 || running.orphaned || running.launch.job != job) continue;
    queue_.release(running.ref, running.count);
    running.orphaned = true;
  }
}

bool RunningLaunches::move(LaunchId id, NodeId node) {
  Launch& launch = table_[id].launch;
  const Resources& demand = launch.spec->demand;
  if (!demand.fits_in(nodes_.room(node))) return false;
  nodes_.release(launch.slots.front(), demand);
  reserved_.note_finish(launch.slots);
  launch.slots.front() = {node, 1, nodes_.tightest_devices(node, demand.gpu)};
  nodes_.reserve(launch.slots.front(), demand);
  reserved_.note_start(launch.slots, table_[id].expected_end);
  return true;
}

Time RunningLaunches::extend(Time now, LaunchId id) {
  RunningLaunch& running = table_[id];
  const Amounts demand = to_amounts(running.launch.spec->demand) * running.count;
  const Time elapsed = std::max(now - running.start, kSecond);
  work_.start(now, now + elapsed, demand);
  work_.finish(now, running.corrected_end, demand);
  if (!running.orphaned) queue_.raise_estimate(running.ref, 2 * elapsed);
  return running.corrected_end = now + elapsed;
}

}  // namespace fedsched
