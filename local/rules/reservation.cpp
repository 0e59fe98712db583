#include "local/rules/reservation.hpp"

#include <algorithm>

namespace fedsched {

bool Reservation::plan_to_drain(Time now, TaskRef ref, const Task& task) {
  constexpr std::size_t kMostTried = 32;
  const auto suits = [&](const NodeKind& kind) { return task.demand.fits_in(kind.capacity); };
  if (!task.plain() || task.demand.gpu > 0 || nodes_.has_taints() || nodes_.has_bounds() ||
      !std::ranges::all_of(nodes_.kinds(), suits))
    return false;
  // Any overdue launch will do, so a few are tried as they lie.
  for (std::size_t tried = 0; tried < std::min<std::size_t>(kMostTried, launches_.limit()); ++tried) {
    cursor_ = cursor_ < launches_.limit() ? cursor_ : 0;
    const RunningLaunch& running = launches_[cursor_];
    const auto makes_room = [&](const Slot& slot) {
      return task.demand.fits_in(nodes_.room(slot.node) + (running.launch.spec->demand * slot.count));
    };
    if (running.count > 0 && running.expected_end <= now &&
        std::ranges::any_of(running.launch.slots, makes_room)) {
      holder_ = ref;
      time_ = now;
      return leaves_nothing_ = true;
    }
    ++cursor_;
  }
  return false;
}

bool Reservation::plan(Time now, TaskRef ref, const Task& task, std::int32_t instances, bool strict) {
  if (strict && plan_to_drain(now, ref, task)) return true;
  holder_.reset();
  leaves_nothing_ = false;
  nodes_.find_matching(task.selector, nodes_.all(), suited_);
  std::erase_if(suited_, [&](NodeId node) {
    return !nodes_.is_open(node) || nodes_.count_when_empty(node, task.demand, 1) == 0;
  });
  pools_.assign(2, nodes_);
  if (!await_room(now, task.demand, instances, strict)) return false;
  holder_ = ref;
  if (strict && time_ == now) {
    for (const NodeId node : suited_) later().close(node);
  } else {
    set_aside(task.demand, instances);
  }
  for (const NodeId node : suited_) spare().set_to_least(node, nodes_, later());
  return true;
}

bool Reservation::await_room(Time now, const Resources& demand, std::int32_t instances, bool strict) {
  const auto count_on = [&](NodeId node) {
    return std::ranges::binary_search(suited_, node) ? later().count_that_fit(node, demand, instances) : 0;
  };
  std::int64_t fitting = 0;
  for (const NodeId node : suited_) fitting += later().count_that_fit(node, demand, instances);
  time_ = now;
  for (const auto& [end, id] : ends_.sorted()) {
    // All that ends at the same time adds to the spare room, unless there will be none.
    if (fitting >= instances && (end > time_ || (strict && time_ == now))) break;
    time_ = std::max(end, now);
    const Launch& launch = launches_[id].launch;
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
