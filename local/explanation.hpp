// `explain_wait` finds why a task that has reached a cluster has not started, for `fedsched explain`.
#pragma once

#include "common/model/reason.hpp"
#include "local/preemption/promises.hpp"
#include "local/queue/task_queue.hpp"
#include "local/rules/reservations.hpp"

namespace fedsched {

/// A ClusterState is a read-only view of a local agent's state between two scheduling rounds.
struct ClusterState {
  Time now;
  const TaskQueue& queue;
  const NodePool& nodes;
  const Reservations& reservations;
  const Promises& promises;
  /// Whether a placement is waiting for the policy service.
  bool awaits_scores;
};

/// The task must have unstarted instances. The caller fills in the reason's cluster.
Reason explain_wait(const ClusterState& state, TaskRef ref);

}  // namespace fedsched
