#include "local/rules/reservations.hpp"

#include <algorithm>

namespace fedsched {
namespace {

constexpr Resources kNothingSpare = {-1, -1, -1};

}  // namespace

void Reservations::clear() {
  for (const NodeId node : held_) holds_[node] = {};
  held_.clear();
  reservations_.clear();
  next_deadline_ = kNever;
}

bool Reservations::plan_with(NodeId node, const Need& need) {
  if (is_planned_[node]) return true;
  if (holds_[node].reservation != RoomGroup::kUnreserved || !pools_.includes(need.pool, nodes_.kind_of(node)))
    return false;
  later_.copy_node(nodes_, node);
  planned_.push_back(node);
  is_planned_[node] = true;
  return true;
}

void Reservations::begin_plan(const Need& need) {
  for (const NodeId node : planned_) is_planned_[node] = false;
  planned_.clear();
  missing_ = need.instances;
  for (const NodeId node : need.open) {
    if (need.task.demand.fits_in(nodes_.room(node)) && plan_with(node, need))
      missing_ -= later_.count_that_fit(node, need.task.demand, need.instances);
    if (missing_ <= 0) return;
  }
}

void Reservations::plan_without(LaunchId launch, const Need& need) {
  const RunningLaunch& running = launches_[launch];
  for (const Slot& slot : running.launch.slots) {
    if (!plan_with(slot.node, need)) continue;
    missing_ += later_.count_that_fit(slot.node, need.task.demand, need.instances);
    later_.release(slot, running.demand);
    missing_ -= later_.count_that_fit(slot.node, need.task.demand, need.instances);
  }
}

bool Reservations::awaits_only_overdue(const Need& need) {
  begin_plan(need);
  return ends_.any_overdue([&](LaunchId launch) {
    plan_without(launch, need);
    return missing_ <= 0;
  });
}

Time Reservations::earliest_start(Time now, const Need& need) {
  begin_plan(need);
  if (missing_ <= 0) return now;
  const auto is_awaited = [&](LaunchId id) { return launches_[id].start < need.drains_from; };
  for (LaunchId id = 0; need.drains_from != kNever && id < launches_.limit(); ++id) {
    if (launches_[id].count > 0 && !is_awaited(id)) plan_without(id, need);
  }
  Time time = now;
  ends_.visit_in_order([&](const LaunchEnds::End& end) {
    if (missing_ <= 0 && end.time > time) return false;  // all that ends at one time adds to the spare room
    if (!is_awaited(end.launch)) return true;
    time = std::max(end.time, now);
    plan_without(end.launch, need);
    return true;
  });
  return missing_ <= 0 ? time : kNever;
}

Time Reservations::add(Time now, TaskRef holder, const Need& need, Time deadline) {
  const Time time = earliest_start(now, need);
  if (time == kNever) return time;
  begin_reservation(holder, time, deadline);
  const Resources& demand = need.task.demand;
  if (need.drains_from == kNever || nodes_.count_among(planned_, demand, need.instances) == need.instances) {
    set_aside(demand, need.instances);
    return time;
  }
  for (const NodeId node : planned_) {
    if (demand.fits_in(later_.room(node))) hold(node, kNothingSpare, 0);
  }
  return time;
}

Time Reservations::add_or_keep(Time now, JobId job, TaskRef holder, const Need& need, Time deadline) {
  constexpr Time kLongestKept = 60 * kSecond;
  const auto is_as_planned = [&](const KeptPlan::Node& each) {
    return holds_[each.node].reservation == RoomGroup::kUnreserved && nodes_.room(each.node) == each.room;
  };
  if (kept_.job == job && kept_.task == holder.task && now < kept_.expires &&
      std::ranges::all_of(kept_.nodes, is_as_planned)) {
    begin_reservation(holder, kept_.time, deadline);
    for (const KeptPlan::Node& each : kept_.nodes)
      hold(each.node, each.hold.spare, each.hold.spare_instances);
    return kept_.time;
  }
  const std::size_t others = held_.size();
  const Time time = add(now, holder, need, deadline);
  if (time == kNever) return time;
  kept_ = {job, holder.task, time, std::min({time, deadline, now + kLongestKept}), {}};
  for (const NodeId node : held().subspan(others))
    kept_.nodes.push_back({node, nodes_.room(node), holds_[node]});
  return time;
}

void Reservations::begin_reservation(TaskRef holder, Time time, Time deadline) {
  reservations_.push_back({holder, std::min(time, deadline)});
  next_deadline_ = std::min(next_deadline_, deadline);
}

void Reservations::set_aside(const Resources& demand, std::int32_t instances) {
  std::ranges::sort(planned_);
  for (const bool free_now : {false, true}) {
    for (const NodeId node : planned_) {
      std::int32_t count = later_.count_that_fit(node, demand, kMaxInstances);
      if (!free_now) count -= nodes_.count_that_fit(node, demand, kMaxInstances);
      count = std::min(count, instances);
      if (count <= 0) continue;
      instances -= count;
      if (demand.gpu == 0) later_.reserve({node, count, 0}, demand);
      for (; demand.gpu > 0 && count > 0; --count)
        later_.reserve({node, 1, later_.tightest_devices(node, demand.gpu)}, demand);
      Resources spare = later_.room(node);
      if (demand.gpu == 0) spare.gpu = kUnlimited;
      hold(node, later_.is_full(node) ? kNothingSpare : spare, later_.count_that_fit(node, {}, kAnyNumber));
      if (instances == 0) return;
    }
  }
}

void Reservations::hold(NodeId node, const Resources& spare, std::int32_t spare_instances) {
  holds_[node] = {static_cast<std::int32_t>(reservations_.size() - 1), spare, spare_instances};
  held_.push_back(node);
}

Fit Reservations::fit(Time now, NodeId node, const Resources& demand, std::int32_t most) const {
  const std::int32_t count = nodes_.count_that_fit(node, demand, most);
  const Hold& own = holds_[node];
  if (count == 0 || own.reservation == RoomGroup::kUnreserved) return {count, count};
  return {count, times_in_spare(demand, own.spare, std::min(count, own.spare_instances)),
          window_of(now, own)};
}

void Reservations::add_to(WindowBound& bound, Time now, NodeId node) const {
  const Hold& own = holds_[node];
  if (own.reservation == RoomGroup::kUnreserved) {
    bound.add(nodes_.room(node));
  } else {
    bound.add_reserved(nodes_.room(node), own.spare, window_of(now, own));
  }
}

}  // namespace fedsched
