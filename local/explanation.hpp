#pragma once

#include "common/model/reason.hpp"
#include "local/queue/task_queue.hpp"
#include "local/rules/reservation.hpp"
#include "local/rules/reserved_node.hpp"

namespace fedsched {

/// A cluster between two rounds.
struct ClusterState {
  Time now;
  const TaskQueue& queue;
  const NodePool& nodes;
  const Reservation& reservation;
  const ReservedNode& reserved;
  bool awaits_scores;
};

/// For a task with unstarted instances. It leaves the cluster's name empty.
Reason explain_wait(const ClusterState& state, TaskRef ref);

}  // namespace fedsched
