// A gang of several tasks has instances of unlike shapes, so counting does not tell whether it fits: they
// must be packed. Both agents use this one search, so a gang that the global agent admits to a cluster is
// one that the cluster can place.
#pragma once

#include <boost/container/small_vector.hpp>

#include <optional>
#include <span>

#include "common/model/gang.hpp"
#include "common/scheduling/backfill.hpp"

namespace fedsched {

/// A NodeRoom is the room on each of `nodes` like nodes.
struct NodeRoom {  // NOLINT(bugprone-exception-escape): moving the devices never allocates
  using Devices = boost::container::small_vector<std::int16_t, 8>;

  /// Its `gpu` is not used.
  Resources room;
  /// The free milli-GPUs of each device.
  Devices devices;
  /// How many more instances a node may run.
  std::int32_t slots = kAnyNumber;
  const Labels* labels = nullptr;
  std::int64_t nodes = 1;
  /// Work that runs longer than `window` may use only `spare`; see backfill.hpp.
  Time window = kNever;
  Resources spare = {};

  /// The devices of a node whose room has this GPU amount.
  static Devices devices_for(std::int64_t gpu);
};

/// A PackedSlot is some instances of one part of a unit on one node. Instances that use GPUs have a slot
/// each.
struct PackedSlot {
  /// Positions in the rooms, and in the unit's parts.
  std::size_t room = 0;
  std::size_t part = 0;
  std::int32_t count = 0;
  DeviceSet devices = 0;
};

/// Finds room for all of a unit that runs for `length`, on nodes without GPUs first and then on the fullest.
/// The search backtracks, but only so often, so it may miss a very intricate packing. Whether it succeeds
/// does not depend on the order of the rooms.
std::optional<std::vector<PackedSlot>> pack_unit(const Unit& unit, std::span<const NodeRoom> rooms,
                                                 Time length = 0);

/// The longest length for which `pack_unit` succeeds, or kNoRoom.
Time packing_window(const Unit& unit, std::span<const NodeRoom> rooms);

}  // namespace fedsched
