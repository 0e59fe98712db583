#include "transport/codec/frontier_summary.hpp"

#include <algorithm>
#include <cmath>

#include "common/model/federation.hpp"

namespace fedsched {

void add_frontiers(const Hello& hello, Summary& summary) {
  summary.rooms_by_kind.resize(hello.kinds.size());
  if (!summary.reservations.empty()) {
    const PlannedStart& first = *std::ranges::min_element(summary.reservations, {}, &PlannedStart::time);
    summary.backfill = {first.time, {}, {}, first.name};
  }
  for (const RoomGroup& group : summary.free) {
    summary.rooms.add(group.room);
    summary.rooms_by_kind[group.kind].add(group.room);
    const Resources spare = group.reservation < 0 ? group.room : least_of(group.room, group.spare);
    if (!summary.backfill || spare.cpu < 0) continue;
    summary.backfill->rooms.add(spare);
    summary.backfill->total += spare * group.nodes;
  }
  // For each resource, the bulk is what is free on the nodes that have more than half as much as the freest.
  const Resources most = summary.rooms.most();
  for (const RoomGroup& group : summary.free) {
    for (const auto field : kResourceFields) {
      if (group.room.*field > most.*field / 2) summary.bulk_free.*field += group.room.*field * group.nodes;
    }
  }
}

void add_room_groups(const Hello& hello, Summary& summary) {
  const Resources total = most_of(hello.capacity - summary.down - summary.used, {});
  const bool by_kind = !hello.kinds.empty() && summary.rooms_by_kind.size() == hello.kinds.size();
  summary.free.clear();
  summary.reservations.clear();
  if (summary.backfill)
    summary.reservations.push_back({0, summary.backfill->until, starving_tier(0), summary.backfill->holder});
  const auto add = [&](std::uint32_t kind, const Resources& room) {
    RoomGroup group{.kind = kind, .room = room, .spare = {-1, -1, -1}, .wanted = true};
    const std::int64_t most =
        std::clamp<std::int64_t>(by_kind ? hello.kinds[kind].count : hello.nodes, 1, kMaxNodes);
    // Rounded up, since the free room may be in smaller pieces too.
    group.nodes = static_cast<std::int32_t>(
        std::clamp<double>(std::ceil(dominant_share(total, room)), 1, static_cast<double>(most)));
    if (summary.backfill) {
      group.reservation = 0;
      for (const Resources& spare : summary.backfill->rooms.rooms)
        group.spare = std::max(group.spare, least_of(spare, room));
    }
    summary.free.push_back(group);
  };
  for (std::uint32_t kind = 0; kind < (by_kind ? hello.kinds.size() : 1); ++kind) {
    for (const Resources& room : (by_kind ? summary.rooms_by_kind[kind] : summary.rooms).rooms)
      add(kind, room);
  }
}

}  // namespace fedsched
