#include "local/preemption/promises.hpp"

#include <set>

namespace fedsched {
namespace {

Resources demand_of(const TaskSlots& slots) {
  Resources demand;
  for (const auto& [task, slot] : slots) demand += task->demand * slot.count;
  return demand;
}

std::int32_t count_of(const TaskSlots& slots, const Task& wanted) {
  std::int32_t count = 0;
  for (const auto& [task, slot] : slots) count += task == &wanted ? slot.count : 0;
  return count;
}

}  // namespace

std::int32_t Promises::instances_of(TaskRef ref) const {
  std::int32_t count = 0;
  for (const Promise& promise : all_) {
    if (promise.ref.job == ref.job) count += count_of(promise.slots, queue_.jobs().task(ref));
  }
  return count;
}

Time Promises::next_lapse() const {
  return all_.empty() ? kNever : std::ranges::min_element(all_, {}, &Promise::lapses)->lapses;
}

void Promises::count(const Promise& promise, int sign) {
  queue_.count_promised(promise.ref.job, demand_of(promise.slots) * sign);
}

void Promises::add(std::vector<Promise> promises) {
  for (Promise& promise : promises) count(all_.emplace_back(std::move(promise)), 1);
  hold_nodes();
}

void Promises::hold_nodes() {
  std::vector<Reservations::Pin> pins;
  for (const Promise& promise : all_) {
    if (pins.empty() || pins.back().holder != promise.ref) pins.push_back({promise.ref, {}});
    for (const TaskSlot& each : promise.slots) pins.back().nodes.push_back(each.slot.node);
  }
  starter_.rules().reservations().pin(std::move(pins));
  starter_.note_nodes_changed();
}

template <class Test>
bool Promises::drop_if(const Test& test) {
  std::vector<Promise> kept;
  for (Promise& promise : all_) {
    if (!test(promise)) {
      kept.push_back(std::move(promise));
      continue;
    }
    count(promise, -1);
    for (const TaskSlot& each : promise.slots) nodes_.mark_freed(each.slot.node);
  }
  const bool has_dropped = kept.size() < all_.size();
  all_ = std::move(kept);
  if (has_dropped) hold_nodes();
  return has_dropped;
}

// Promises are kept in order, on each node and in each queue's quota. A later one could otherwise take the
// part of an earlier one's room that is free already.
void Promises::keep(const TaskStarter::Round& round) {
  std::set<NodeId> awaited;
  std::map<QueueId, Resources> owed;
  const auto is_awaited = [&](const TaskSlot& each) { return awaited.contains(each.slot.node); };
  drop_if([&](Promise& promise) {
    Resources& earlier = owed[queue_.jobs().queue_of(promise.ref)];
    const Resources demand = earlier + demand_of(promise.slots);
    if (std::ranges::any_of(promise.slots, is_awaited) ||
        !queue_.picker().is_allowed(promise.ref.job, demand) || !reserve_all(nodes_, promise.slots)) {
      for (const TaskSlot& each : promise.slots) awaited.insert(each.slot.node);
      earlier = demand;
      return false;
    }
    starter_.launch_all(round, promise.ref.job, promise.slots);
    return true;
  });
}

bool Promises::drop_needless(Time now) {
  const QueuedJobs& jobs = queue_.jobs();
  std::map<std::pair<JobHandle, TaskIndex>, std::int32_t> promised;
  return drop_if([&](const Promise& promise) {
    if (promise.lapses <= now) return true;
    if (jobs.task(promise.ref).is_in_gang())
      return jobs.unstarted(promise.ref) == 0 ||
             jobs.unit_at(promise.ref).demand() != demand_of(promise.slots);
    return (promised[{promise.ref.job, promise.ref.task}] += promise.slots.front().slot.count) >
           jobs.unstarted(promise.ref);
  });
}

void Promises::drop_job(JobId job) {
  drop_if([&](const Promise& promise) { return promise.job == job; });
}

void Promises::drop_on(std::span<const NodeId> nodes) {
  drop_if([&](const Promise& promise) {
    return std::ranges::any_of(promise.slots, [&](const TaskSlot& each) {
      return std::ranges::binary_search(nodes, each.slot.node);
    });
  });
}

}  // namespace fedsched
