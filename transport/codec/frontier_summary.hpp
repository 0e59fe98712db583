// An agent whose Hello lacks `counts_rooms` describes free room by frontiers, and knows one reservation at
// most. These functions translate between that and RoomGroups, so that such agents and newer ones work
// together.
#pragma once

#include "common/model/messages.hpp"

namespace fedsched {

/// Fills in the summary's frontiers from its `free` and `reservations`.
void add_frontiers(const Hello& hello, Summary& summary);
/// Does the reverse. A frontier has no counts, so a gang is taken to fit if the cluster's totals allow it.
void add_room_groups(const Hello& hello, Summary& summary);

}  // namespace fedsched
