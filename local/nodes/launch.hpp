#pragma once

#include <vector>

#include "common/base/slab.hpp"
#include "local/nodes/node_pool.hpp"
#include "local/queue/queued_job.hpp"

namespace fedsched {

/// Reused once its launch has finished.
using LaunchId = std::uint32_t;

/// Instances of one task that start together and end together. They are numbered through the slots from
/// `first_instance`.
struct Launch {
  JobId job = 0;
  TaskIndex task = 0;
  std::int32_t first_instance = 0;
  std::vector<Slot> slots;
  /// Valid until the launch ends.
  const Task* spec = nullptr;
};

/// How much of a turn one launch covers. Instances that share rates get one for each slot at least, since
/// each node has its own speed.
enum class Grain : std::uint8_t { kTurn, kSlot, kInstance };

struct RunningLaunch {
  Launch launch;
  TaskRef ref;
  /// 0 once it has ended.
  std::int32_t count = 0;
  Time start = 0;
  Time expected_end = 0;
  /// The same, unless it has been extended.
  Time corrected_end = 0;
  /// Its job has been abandoned, so `ref` means nothing.
  bool orphaned = false;
};

using Launches = Slab<RunningLaunch>;

}  // namespace fedsched
