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
  const JobTracker& jobs;
  /// Of the policy's router and order.
  Binding binding;
  bool oldest_leads;
};

/// Returns why a job is held or in transit, or does not move to another cluster's room. Returns nothing if
/// only its cluster can say.
std::optional<Reason> explain_wait(const FederationState& state, const TrackedJob& job);

}  // namespace fedsched
