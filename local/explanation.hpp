#pragma once

#include "common/reason.hpp"
#include "local/kept_node.hpp"
#include "local/reservation.hpp"
#include "local/task_queue.hpp"

namespace fedsched {

/// A cluster between two rounds.
struct ClusterState {
  Time now;
  const TaskQueue& queue;
  const NodePool& nodes;
  const Reservation& reservation;
  const KeptNode& kept;
  bool awaits_scores;
};

/// For a task with unstarted instances. It leaves the cluster's name empty.
Reason explain_wait(const ClusterState& state, TaskRef ref);

}  // namespace fedsched
