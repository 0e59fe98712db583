#include "local/reservation.hpp"

#include <algorithm>
#include <functional>

namespace fedsched {

bool Reservation::plan(Time now, TaskRef ref, const Task& task, std::int32_t instances, bool strict) {
  holder_.reset();
  nodes_.find_matching(task.selector, nodes_.all(), suited_);
  std::erase_if(suited_, [&](NodeId node) {
    return !nodes_.is_open(node) || !task.demand.fits_in(nodes_.capacity(node));
  });
  pools_.assign(2, nodes_);
  if (!await_room(now, task.demand, instances)) return false;
  holder_ = ref;
  if (strict && time_ == now) {
    for (const NodeId node : suited_) later().close(node);
  } else {
    set_aside(task.demand, instances);
  }
  for (const NodeId node : suited_) spare().set_to_least(node, nodes_, later());
  return true;
}

bool Reservation::await_room(Time now, const Resources& demand, std::int32_t instances) {
  ends_.clear();
  for (LaunchId id = 0; id < launches_.limit(); ++id) {
    if (launches_[id].count > 0) ends_.emplace_back(std::max(launches_[id].expected_end, now), id);
  }
  std::ranges::make_heap(ends_, std::greater<>());
  const auto count_on = [&](NodeId node) {
    return std::ranges::binary_search(suited_, node) ? later().count_that_fit(node, demand, instances) : 0;
  };
  std::int64_t fitting = 0;
  for (const NodeId node : suited_) fitting += later().count_that_fit(node, demand, instances);
  time_ = now;
  while (!ends_.empty() && (fitting < instances || ends_.front().first == time_)) {
    std::ranges::pop_heap(ends_, std::greater<>());
    time_ = ends_.back().first;
    const Launch& launch = launches_[ends_.back().second].launch;
    ends_.pop_back();
    for (const Slot& slot : launch.slots) {
      fitting -= count_on(slot.node);
      later().release(slot, launch.spec->demand);
      fitting += count_on(slot.node);
    }
  }
  return fitting >= instances;
}

void Reservation::set_aside(const Resources& demand, std::int32_t instances) {
  for (const bool free_now : {false, true}) {
    for (const NodeId node : suited_) {
      if (instances == 0) return;
      std::int32_t count = later().count_that_fit(node, demand, kMaxInstances);
      if (!free_now) count -= nodes_.count_that_fit(node, demand, kMaxInstances);
      count = std::min(count, instances);
      instances -= count;
      if (demand.gpu == 0 && count > 0) later().reserve({node, count, 0}, demand);
      for (; demand.gpu > 0 && count > 0; --count)
        later().reserve({node, 1, later().tightest_devices(node, demand.gpu)}, demand);
    }
  }
}

void Reservation::note_start(std::span<const Slot> slots, const Resources& demand) {
  for (const Slot& slot : slots) {
    later().reserve(slot, demand);
    spare().set_to_least(slot.node, nodes_, later());
  }
}

}  // namespace fedsched
