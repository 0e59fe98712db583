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
  for (const auto& [holder, nodes] : pins_) {
    reservations_.push_back({holder, 0, true});
    for (const NodeId node : nodes) {
      if (holds_[node].reservation == RoomGroup::kUnreserved) hold(node, kNothingSpare, 0);
    }
  }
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
  missing_.clear();
  for (const Unit::Part& part : need.unit.parts) missing_.push_back(part.count);
  const bool counting_tells = !need.unit.has_several_tasks();
  const Resources& demand = need.unit.task().demand;
  for (const NodeId node : need.open) {
    if ((counting_tells && !demand.fits_in(nodes_.room(node))) || !plan_with(node, need)) continue;
    count_room(node, need, -1);
    if (counting_tells && missing_.front() <= 0) return;
  }
}

void Reservations::count_room(NodeId node, const Need& need, int sign) {
  for (std::size_t part = 0; part < missing_.size(); ++part) {
    const auto& [task, count] = need.unit.parts[part];
    missing_[part] += std::int64_t{sign} * later_.count_that_fit(node, task->demand, count);
  }
}

bool Reservations::is_met(const Need& need) const {
  return std::ranges::max(missing_) <= 0 &&
         (!need.unit.has_several_tasks() || !pack_on(need.unit, planned_, later_).empty());
}

void Reservations::plan_without(LaunchId launch, const Need& need) {
  const RunningLaunch& running = launches_[launch];
  for (const Slot& slot : running.launch.slots) {
    if (!plan_with(slot.node, need)) continue;
    count_room(slot.node, need, 1);
    later_.release(slot, running.demand);
    count_room(slot.node, need, -1);
  }
}

bool Reservations::awaits_only_overdue(const Need& need) {
  begin_plan(need);
  return ends_.any_overdue([&](LaunchId launch) {
    plan_without(launch, need);
    return is_met(need);
  });
}

Time Reservations::earliest_start(Time now, const Need& need) {
  begin_plan(need);
  if (is_met(need)) return now;
  const auto is_awaited = [&](LaunchId id) { return launches_[id].start < need.drains_from; };
  for (LaunchId id = 0; need.drains_from != kNever && id < launches_.limit(); ++id) {
    if (launches_[id].count > 0 && !is_awaited(id)) plan_without(id, need);
  }
  Time time = now;
  ends_.visit_in_order([&](const LaunchEnds::End& end) {
    if (end.time > time && is_met(need)) return false;  // all that ends at one time adds to the spare room
    if (!is_awaited(end.launch)) return true;
    time = std::max(end.time, now);
    plan_without(end.launch, need);
    return true;
  });
  return is_met(need) ? time : kNever;
}

Time Reservations::add(Time now, TaskRef holder, const Need& need, Time deadline) {
  const Time time = earliest_start(now, need);
  if (time == kNever) return time;
  begin_reservation(holder, time, deadline);
  const Unit& unit = need.unit;
  if (need.drains_from == kNever || !pack_on(unit, planned_, nodes_).empty()) {
    unit.has_several_tasks() ? set_aside(unit) : set_aside(unit.task().demand, unit.parts.front().count);
    return time;
  }
  for (const NodeId node : planned_) {
    const auto fits = [&](const Unit::Part& part) { return part.task->demand.fits_in(later_.room(node)); };
    if (std::ranges::any_of(unit.parts, fits)) hold(node, kNothingSpare, 0);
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
      hold_rest(node, demand.gpu > 0);
      if (instances == 0) return;
    }
  }
}

void Reservations::set_aside(const Unit& gang) {
  std::map<NodeId, bool> wants_gpu;
  for (const auto& [task, slot] : pack_on(gang, planned_, later_)) {
    later_.reserve(slot, task->demand);
    wants_gpu[slot.node] |= task->demand.gpu > 0;
  }
  for (const auto& [node, wants] : wants_gpu) hold_rest(node, wants);
}

void Reservations::hold_rest(NodeId node, bool wants_gpu) {
  Resources spare = later_.room(node);
  if (!wants_gpu) spare.gpu = kUnlimited;
  hold(node, later_.is_full(node) ? kNothingSpare : spare, later_.count_that_fit(node, {}, kAnyNumber));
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

std::vector<NodeRoom> Reservations::rooms(Time now, std::span<const NodeId> among) const {
  std::vector<NodeRoom> result = rooms_on(nodes_, among);
  for (std::size_t i = 0; i < among.size(); ++i) {
    const Hold& own = holds_[among[i]];
    if (own.reservation == RoomGroup::kUnreserved) continue;
    result[i].window = window_of(now, own);
    result[i].spare = own.spare;
  }
  return result;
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
