#pragma once

#include <optional>

#include "common/model/reason.hpp"
#include "global/job_tracker.hpp"

namespace fedsched {

/// A FederationState is a read-only view of the global agent's state between two rounds, from which
/// `explain_wait` finds why a job waits.
struct FederationState {
  Time now;
  std::span<const ClusterView> clusters;
  const DispatchRules& rules;
  const QueueLedger& ledger;
  /// Whether the clusters' summaries list their free rooms.
  bool knows_rooms;
};

/// Returns why a job is held or in transit, or nothing once it has reached its cluster.
std::optional<Reason> explain_wait(const FederationState& state, const TrackedJob& job);

}  // namespace fedsched
