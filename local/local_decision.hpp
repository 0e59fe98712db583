#pragma once

#include <optional>
#include <vector>

#include "common/model/service_messages.hpp"
#include "local/nodes/launch.hpp"
#include "local/nodes/node_power.hpp"

namespace fedsched {

/// A LocalDecision is what the driver of a LocalAgent must do after a scheduling round.
struct LocalDecision {
  /// The launches to stop. Stop them first, since a new launch may have the same id, and do not report them
  /// as finished.
  std::vector<LaunchId> stops;
  /// The launches to start.
  std::vector<LaunchId> launches;
  /// The nodes to park or wake.
  std::vector<PowerChange> power_changes;
  /// A request to send to the policy service. Its scores go to `LocalAgent::answer`.
  std::optional<ScoreRequest> request;
};

}  // namespace fedsched
