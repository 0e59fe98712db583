#pragma once

#include <optional>
#include <vector>

#include "common/model/service_messages.hpp"
#include "local/nodes/launch.hpp"
#include "local/nodes/node_power.hpp"

namespace fedsched {

/// A Preemption tells the driver to send a launch SIGTERM, and to kill it after the grace period. Once it has
/// ended, the driver calls `LocalAgent::lose`, or `finish` if it got done after all.
struct Preemption {
  LaunchId launch = 0;
  PreemptionCause cause;
};

/// A LocalDecision is what the driver of a LocalAgent must do after a scheduling round.
struct LocalDecision {
  /// The launches to stop. Stop them first, since a new launch may have the same id, and do not report them
  /// as finished.
  std::vector<LaunchId> stops;
  /// The launches to start.
  std::vector<LaunchId> launches;
  std::vector<Preemption> preemptions;
  /// The preempted jobs of which nothing runs any more. The agent has forgotten them, and its report gives
  /// them back.
  std::vector<JobId> given_back;
  /// The nodes to power off or on.
  std::vector<PowerChange> power_changes;
  /// A request to send to the policy service. Its scores go to `LocalAgent::answer`.
  std::optional<ScoreRequest> request;
};

}  // namespace fedsched
