// A launch is the unit in which a local agent starts work: instances of one task that start together and end
// together.
#pragma once

#include <boost/container/small_vector.hpp>

#include <vector>

#include "common/base/slab.hpp"
#include "local/nodes/node_pool.hpp"
#include "local/queue/queued_job.hpp"

namespace fedsched {

/// Identifies a launch. An id is reused once its launch has ended.
using LaunchId = std::uint32_t;

/// A Launch tells the driver what to start, and where. Its instances are numbered through the slots from
/// `first_instance`.
struct Launch {  // NOLINT(bugprone-exception-escape): moving the slots never allocates
  JobId job = 0;
  TaskIndex task = 0;
  std::int32_t first_instance = 0;
  boost::container::small_vector<Slot, 2> slots;
  /// Valid until the launch ends.
  const Task* spec = nullptr;
  InstanceHistory history;
  /// A preemptible launch is one instance, or part of a gang.
  bool preemptible = false;
};

/// How much one launch covers: a whole placement, one slot of it, or one instance. Instances that have rates
/// get at least one launch for each slot, since each node has its own speed.
enum class LaunchScope : std::uint8_t { kPlacement, kSlot, kInstance };

/// A launch that has not ended this long after its grace period is taken to be stuck.
inline constexpr Time kLongestStop = 60 * kSecond;

/// A RunningLaunch is the agent's own record of a launch.
struct RunningLaunch {
  Launch launch;
  /// A copy of the task's, which spares a look at memory that is cold by the time the launch ends.
  Resources demand;
  TaskRef ref;
  /// Keeps `launch.spec` alive if that is in the agent's own copy of the job.
  JobPtr own_copy;
  /// The number of instances; 0 once the launch has ended.
  std::int32_t count = 0;
  /// It is in the future while the launch waits for its nodes to boot.
  Time start = 0;
  /// It is put off each time that the launch overruns it.
  Time expected_end = 0;
  /// Whether the job has been abandoned, in which case `ref` means nothing.
  bool orphaned = false;
  /// For an orphaned launch: the queue that it still counts against, and whether as firm work.
  QueueId queue = 0;
  bool firm = false;
  /// Whether it has been told to make way, and is in its grace period.
  bool preempted = false;
  /// For an orphaned or preempted launch: until when its room is counted on to come free. Otherwise 0.
  Time gone_by = 0;

  [[nodiscard]] bool may_be_preempted() const {
    return count > 0 && launch.preemptible && !orphaned && !preempted;
  }
};

using Launches = Slab<RunningLaunch>;

}  // namespace fedsched
