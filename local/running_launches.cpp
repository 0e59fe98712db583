#include "local/running_launches.hpp"

#include <algorithm>
#include <set>

#include "common/base/error.hpp"

namespace fedsched {

LaunchId RunningLaunches::add(Time now, TaskRef ref, std::span<const Slot> slots, Time start) {
  const QueuedJobs& jobs = queue_.jobs();
  const Task& task = jobs.task(ref);

  const LaunchId id = table_.acquire();
  RunningLaunch& running = table_[id];
  running.launch.job = jobs.job(ref).id;
  running.launch.task = ref.task;
  running.launch.first_instance = jobs.progress(ref).next_instance;
  running.launch.slots.assign(slots.begin(), slots.end());
  running.launch.spec = &task;
  running.launch.history = jobs.progress(ref).history;
  running.launch.preemptible = jobs[ref.job].preemptible;
  running.demand = task.demand;
  running.ref = ref;
  running.own_copy = jobs[ref.job].own_copy;
  for (const Slot& slot : slots) running.count += slot.count;
  running.start = start;
  running.expected_end = start + jobs.expected(ref);
  running.orphaned = running.preempted = false;
  running.gone_by = 0;
  count(now, id, 1);
  if (running.launch.preemptible) count_preemptible(running, 1);
  return id;
}

void RunningLaunches::count_preemptible(const RunningLaunch& running, int sign) {
  const auto entry = preemptible_.try_emplace(queue_.jobs().job(running.ref).priority).first;
  entry->second += sign;
  if (entry->second == 0) preemptible_.erase(entry);
}

void RunningLaunches::mark_preempted(LaunchId id, Time gone_by) {
  RunningLaunch& running = table_[id];
  if (!running.may_be_preempted()) return;
  count_preemptible(running, -1);
  queue_.count_stopping(running.ref.job, running.demand * running.count);
  running.preempted = true;
  running.gone_by = gone_by;
}

Time RunningLaunches::next_to_reach(Time now, Time length) const {
  Time next = kNever;
  for (LaunchId id = 0; id < table_.limit(); ++id) {
    if (table_[id].may_be_preempted() && table_[id].start + length > now)
      next = std::min(next, table_[id].start + length);
  }
  return next;
}

void RunningLaunches::discharge(Time now, const RunningLaunch& running) {
  queue_.release(now, running.ref, running.count);
  if (running.may_be_preempted()) count_preemptible(running, -1);
  if (running.preempted) queue_.count_stopping(running.ref.job, running.demand * -running.count);
}

void RunningLaunches::count(Time now, LaunchId id, int sign, bool overdue) {
  const RunningLaunch& running = table_[id];
  const Amounts demand = to_amounts(running.demand) * (sign * running.count);
  work_ -= demand_ * to_seconds(now - std::exchange(counted_, now));
  work_ += demand * to_seconds(running.expected_end - now);
  demand_ += demand;
  sign > 0 ? ends_.insert({running.expected_end, id, overdue}) : ends_.erase(id);
}

void RunningLaunches::revise_overruns(Time now) {
  while (next_overrun() <= now) {
    const LaunchId id = ends_.first().launch;
    RunningLaunch& running = table_[id];
    const Time elapsed = running.expected_end - running.start;
    Time length = running.orphaned ? 0 : queue_.jobs().expected(running.ref);
    const Time bound = running.launch.spec->estimate;
    if (length <= elapsed) {
      length = bound > elapsed ? bound : 2 * std::max(elapsed, kSecond);
      if (!running.orphaned && queue_.jobs().progress(running.ref).ended == 0)
        queue_.revise(running.ref, length);
    }
    count(now, id, -1);
    running.expected_end = running.start + length;
    count(now, id, 1, elapsed >= bound);
  }
}

LaunchId RunningLaunches::adopt(Time now, TaskRef ref, Slot slot, Time start) {
  const Resources& demand = queue_.jobs().task(ref).demand;
  if (slot.devices == 0) slot.devices = nodes_.tightest_devices(slot.node, demand.gpu);
  nodes_.reserve(slot, demand);
  return add(now, ref, {&slot, 1}, start);
}

void RunningLaunches::release(Time now, LaunchId id) {
  RunningLaunch& running = table_[id];
  for (const Slot& slot : running.launch.slots) nodes_.release(slot, running.demand);
  count(now, id, -1);
  running.orphaned
      ? queue_.add_orphaned_use(now, running.queue, running.firm, running.demand * -running.count)
      : discharge(now, running);
  running.count = 0;
  table_.release(id);
  if (table_.size() == 0) demand_ = work_ = {};  // sheds the rounding errors
}

std::optional<std::vector<Time>> RunningLaunches::finish(Time now, LaunchId id) {
  const RunningLaunch& running = table_[id];
  const std::int32_t instances = running.count;
  require(instances > 0, "a launch finishes once");
  release(now, id);
  return running.orphaned ? std::nullopt
                          : queue_.finish(now, running.ref, instances,
                                          std::min(running.start, now) - running.launch.history.saved);
}

InstanceRange RunningLaunches::stop(Time now, LaunchId id) {
  const RunningLaunch& running = table_[id];
  InstanceRange range{running.launch.task, running.launch.first_instance, running.count,
                      running.launch.history};
  range.history.saved += running.launch.spec->saved_of(std::max<Time>(now - running.start, 0));
  range.history.preemptions += running.preempted ? 1 : 0;
  release(now, id);
  stops_.push_back(id);
  return range;
}

template <class IsLost>
void RunningLaunches::requeue_if(Time now, const IsLost& is_lost) {
  const auto is_live = [&](LaunchId id) { return table_[id].count > 0 && !table_[id].orphaned; };
  const auto gang_of = [&](LaunchId id) {
    return std::pair(table_[id].ref.job, queue_.jobs().first_member(table_[id].ref));
  };
  std::set<std::pair<JobHandle, TaskIndex>> gangs;
  for (LaunchId id = 0; id < table_.limit(); ++id) {
    if (is_live(id) && is_lost(id) && table_[id].launch.spec->gang) gangs.insert(gang_of(id));
  }
  for (LaunchId id = 0; id < table_.limit(); ++id) {
    if (!is_live(id) || !(is_lost(id) || (!gangs.empty() && gangs.contains(gang_of(id))))) continue;
    if (table_[id].preempted) displaced_.insert(table_[id].launch.job);
    queue_.requeue(now, table_[id].ref.job, stop(now, id));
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
    if (running.count == 0 || running.orphaned || running.launch.job != job) continue;
    stopped.push_back(stop(now, id));
  }
  return stopped;
}

void RunningLaunches::orphan(Time now, JobId job) {
  for (LaunchId id = 0; id < table_.limit(); ++id) {
    RunningLaunch& running = table_[id];
    if (running.count == 0 || running.orphaned || running.launch.job != job) continue;
    discharge(now, running);
    running.orphaned = true;
    running.queue = queue_.jobs()[running.ref.job].queue;
    running.firm = queue_.jobs()[running.ref.job].firm;
    queue_.add_orphaned_use(now, running.queue, running.firm, running.demand * running.count);
    running.gone_by = std::max(running.gone_by, now + kLongestStop);
  }
}

bool RunningLaunches::move(LaunchId id, NodeId node) {
  Launch& launch = table_[id].launch;
  const Resources& demand = launch.spec->demand;
  if (!demand.fits_in(nodes_.room(node))) return false;
  nodes_.release(launch.slots.front(), demand);
  launch.slots.front() = {node, 1, nodes_.tightest_devices(node, demand.gpu)};
  nodes_.reserve(launch.slots.front(), demand);
  return true;
}

}  // namespace fedsched
