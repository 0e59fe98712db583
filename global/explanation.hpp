#pragma once

#include "common/model/reason.hpp"
#include "global/rules/dispatch_rules.hpp"

namespace fedsched {

/// The global agent between two rounds.
struct FederationState {
  Time now;
  std::span<const ClusterView> clusters;
  const DispatchRules& precedence;
  const QueueLedger& ledger;
  /// Whether the clusters list their rooms.
  bool knows_rooms;
};

Reason explain_hold(const FederationState& state, const RoutedJob& job);

}  // namespace fedsched
