#pragma once

#include <vector>

#include "common/model/messages.hpp"
#include "local/nodes/monitor.hpp"
#include "local/nodes/node_outages.hpp"
#include "local/nodes/node_power.hpp"
#include "local/nodes/room_groups.hpp"
#include "local/nodes/summary_kinds.hpp"
#include "local/queue/task_queue.hpp"
#include "local/rules/reservations.hpp"

namespace fedsched {

/// SummaryOptions say what the global agent needs in a Summary.
struct SummaryOptions {
  RoomDetail rooms = RoomDetail::kAll;
  /// Whether a controller runs.
  bool controlled = false;
  /// Whether it is enough to list the queues that have changed, since every summary arrives.
  bool changes_only = false;
  /// No task will ask for less of any resource.
  Resources least_demand = {};
  /// Whether to list the rooms that are smaller than that too, which only an explanation needs.
  bool lists_small_rooms = false;
};

/// A SummaryBuilder describes a cluster to the global agent: what it is, in a Hello, and how it stands, in a
/// Summary whose size does not grow with the nodes or the jobs. It changes nothing in the cluster.
class SummaryBuilder {
 public:
  /// The parts of the agent that a summary describes. All must outlive the builder.
  struct Sources {
    const NodePool& nodes;
    const NodeOutages& outages;
    const NodePower& power;
    const Monitor& monitor;
    const TaskQueue& queue;
    const Reservations& reservations;
  };

  SummaryBuilder(const Cluster& cluster, const Sources& sources);

  [[nodiscard]] const Hello& hello() const { return hello_; }
  /// Overwrites all of `summary` but its offers and its preemption, and reuses its buffers.
  void build(Time now, const Amounts& running_work, const SummaryOptions& options, Summary& summary);

 private:
  void add_waiting(Summary& summary) const;
  void add_rooms(const SummaryOptions& options, Summary& summary);
  void add_small_rooms(const Resources& least_demand, Summary& summary);
  [[nodiscard]] QueueLoad load_of(QueueId id) const;

  Sources from_;
  SummaryKinds kinds_;
  Hello hello_;
  // Buffers.
  std::vector<NodeId> with_room_;
  RoomGroups groups_;
  std::vector<bool> wanted_kinds_;
};

}  // namespace fedsched
