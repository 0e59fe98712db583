#include "global/free_rooms.hpp"

#include <algorithm>

#include "common/model/elastic.hpp"
#include "common/scheduling/gang_packing.hpp"

namespace fedsched {
namespace {

/// How many instances, up to `most`, fit one of the group's nodes if it has this room.
std::int64_t times_in_room(const Resources& demand, const RoomGroup& group, Resources room,
                           std::int64_t most) {
  if (demand.gpu > 0 && demand.gpu < kDevice && demand.gpu <= room.gpu) {
    std::int64_t fractions =
        room.gpu > kDevice ? room.gpu / kDevice * (kDevice / demand.gpu) : room.gpu / demand.gpu;
    for (const std::int16_t idle : group.partial_gpus) fractions += idle / demand.gpu;
    room.gpu = fractions * demand.gpu;
  }
  return times_within(demand, room, std::min<std::int64_t>(most, group.slots));
}

}  // namespace

FreeRooms::FreeRooms(std::vector<NodeKind> kinds) : kinds_(std::move(kinds)) {
  for (const NodeKind& kind : kinds_) {
    groups_.push_back({.kind = static_cast<std::uint32_t>(groups_.size()),
                       .room = kind.capacity,
                       .slots = kind.max_instances,
                       .nodes = static_cast<std::int32_t>(kind.count)});
    has_taints_ |= has_taints(kind.labels);
    has_elastic_nodes_ |= is_elastic(kind.labels);
  }
}

void FreeRooms::update(const Summary& summary) {
  groups_ = summary.free;
  reservations_ = summary.reservations;
  std::erase_if(groups_, [&](const RoomGroup& group) {
    return group.kind >= kinds_.size() || group.reservation >= std::ssize(reservations_) || group.nodes < 1;
  });
}

// It fills the groups from the last, so a node that is left partly filled is the next to be used.
void FreeRooms::take(const Task& task, std::int64_t instances) {
  for (std::size_t i = groups_.size(); i-- > 0 && instances > 0;) {
    const std::int64_t each =
        allows(groups_[i], task) ? times_in_room(task.demand, groups_[i], groups_[i].room, kAnyNumber) : 0;
    while (each > 0 && instances > 0 && groups_[i].nodes > 0) {
      const std::int64_t taken = std::min(each, instances);
      RoomGroup filled = groups_[i];
      filled.nodes = static_cast<std::int32_t>(std::min<std::int64_t>(filled.nodes, instances / taken));
      filled.room = most_of(filled.room - task.demand * taken, {});
      if (filled.room.gpu > kDevice) filled.room.gpu -= filled.room.gpu % kDevice;
      if (task.demand.gpu > 0) filled.partial_gpus = {};
      filled.spare = least_of(filled.room, filled.spare - task.demand * taken);
      filled.slots -= static_cast<std::int32_t>(taken);
      groups_[i].nodes -= filled.nodes;
      instances -= taken * filled.nodes;
      groups_.push_back(filled);
    }
  }
  std::erase_if(groups_, [](const RoomGroup& group) { return group.nodes == 0 || group.slots == 0; });
}

bool FreeRooms::allows(const RoomGroup& group, const Task& task) const {
  return (task.selector.empty() && !has_taints_) || matches(task.selector, kinds_[group.kind].labels);
}

Resources FreeRooms::room_of(const RoomGroup& group, RoomUse use, bool starts_whole) const {
  if (use == RoomUse::kOpenWithoutGpus && kinds_[group.kind].capacity.gpu > 0) return {-1, -1, -1};
  if (has_elastic_nodes_ && (use == RoomUse::kOpenOnFixedNodes || use == RoomUse::kOpenWithoutGpus) &&
      is_elastic(kinds_[group.kind].labels))
    return {-1, -1, -1};
  const Resources& room = group.room;
  if (use < RoomUse::kOpen || !backlog_ || !group.wanted || (starts_whole && use != RoomUse::kUnneeded))
    return room;
  const auto unless_backlog = [&](std::size_t resource, std::int64_t amount) {
    return resource == backlog_ && backlog_name_.empty() ? 0 : amount;
  };
  return {unless_backlog(0, room.cpu), unless_backlog(1, room.memory), unless_backlog(2, room.gpu),
          room.named.transformed([this](const std::string& name, std::int64_t amount) {
            return name == backlog_name_ ? 0 : amount;
          })};
}

void FreeRooms::set_backlog(std::optional<std::size_t> resource, const std::string* name) {
  backlog_ = resource;
  if (name != nullptr) {
    backlog_name_ = *name;
  } else {
    backlog_name_.clear();
  }
}

const PlannedStart* FreeRooms::reservation_of(const RoomGroup& group, Tier tier, RoomUse use) const {
  if (use == RoomUse::kFree || group.reservation < 0) return nullptr;
  const PlannedStart& reservation = reservations_[static_cast<std::size_t>(group.reservation)];
  return reservation.tier <= tier ? &reservation : nullptr;
}

Fit FreeRooms::fit(Time now, const RoomGroup& group, const Task& task, const Request& request) const {
  const std::int32_t together = backlog_ ? request.together : 0;
  const auto count_if = [&](bool starts_whole) {
    return times_in_room(task.demand, group, room_of(group, request.use, starts_whole), request.most);
  };
  const bool is_whole = together > 0 && times_in_room(task.demand, group, group.room, together) == together;
  const std::int64_t each = count_if(is_whole);
  if (each <= 0 || !allows(group, task)) return {};
  const PlannedStart* const reservation = reservation_of(group, request.tier, request.use);
  if (reservation == nullptr) return {each * group.nodes, each * group.nodes};
  const bool is_whole_in_spare = is_whole && times_in_spare(task.demand, group.spare, together) == together;
  return {each * group.nodes,
          times_in_spare(task.demand, group.spare, count_if(is_whole_in_spare)) * group.nodes,
          window_until(now, reservation->time)};
}

Time FreeRooms::window_of_gang(Time now, const Unit& gang, const Request& request) const {
  std::vector<NodeRoom> rooms;
  for (const RoomGroup& group : groups_) {
    NodeRoom& node = rooms.emplace_back();
    node.room = room_of(group, request.use, request.together > 0);
    node.devices = NodeRoom::devices_for(node.room.gpu);
    if (node.room.gpu > 0)
      node.devices.insert(node.devices.end(), group.partial_gpus.begin(), group.partial_gpus.end());
    node.slots = group.slots;
    node.labels = &kinds_[group.kind].labels;
    node.nodes = std::min<std::int64_t>(group.nodes, gang.instances());
    node.spare = group.spare;
    if (const PlannedStart* const reservation = reservation_of(group, request.tier, request.use))
      node.window = window_until(now, reservation->time);
  }
  return packing_window(gang, rooms);
}

Time FreeRooms::window(Time now, const RoutedJob& job, RoomUse use) const {
  Time longest = kNoRoom;
  for (const Unit& unit : job.profile.first_units) {
    const Unit::Part& part = unit.parts.front();
    const Request request{job.tier(), use, job.together_if_whole(), part.count};
    const auto fit_on = [&](const RoomGroup& group) { return fit(now, group, *part.task, request); };
    Time own = window_on(groups_, part.count, fit_on);
    if (own != kNoRoom && unit.has_several_tasks()) own = window_of_gang(now, unit, request);
    longest = std::max(longest, own);
    if (longest == kNever) break;
  }
  return longest;
}

void FreeRooms::add_to(WindowBound& bound, Time now, Tier tier, RoomUse use) const {
  for (const RoomGroup& group : groups_) {
    const Resources room = room_of(group, use, /*starts_whole=*/true);
    if (const PlannedStart* const reservation = reservation_of(group, tier, use)) {
      bound.add_reserved(room, group.spare, window_until(now, reservation->time));
    } else {
      bound.add(room);
    }
  }
}

Frontier FreeRooms::frontier(const Selector* selector) const {
  Frontier rooms;
  for (const RoomGroup& group : groups_) {
    if (selector == nullptr || matches(*selector, kinds_[group.kind].labels)) rooms.add(group.room);
  }
  return rooms;
}

std::int64_t FreeRooms::count(const Task& task, std::int32_t most, RoomUse use) const {
  std::int64_t all = 0;
  for (const RoomGroup& group : groups_) all += fit(0, group, task, {0, use, 0, most}).within;
  return std::min<std::int64_t>(all, most);
}

std::int64_t FreeRooms::count_startable(Time now, const RoutedJob& job, std::int32_t most) const {
  std::int64_t all = 0;
  for (const RoomGroup& group : groups_)
    all += fit(now, group, job.first_task(), {job.tier(), RoomUse::kUnreserved, 0, most})
               .count(job.profile.first_length);
  return std::min<std::int64_t>(all, most);
}

const PlannedStart* FreeRooms::reservation_against(const RoutedJob& job) const {
  for (const RoomGroup& group : groups_) {
    const PlannedStart* const reservation = reservation_of(group, job.tier(), RoomUse::kUnreserved);
    const auto fits = [&](const Unit& unit) {
      return std::ranges::any_of(
          unit.parts, [&](const Unit::Part& part) { return fit(0, group, *part.task, {}).within > 0; });
    };
    if (reservation != nullptr && std::ranges::any_of(job.profile.first_units, fits)) return reservation;
  }
  return nullptr;
}

}  // namespace fedsched
