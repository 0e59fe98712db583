#pragma once

#include <vector>

#include "common/model/messages.hpp"
#include "local/nodes/monitor.hpp"
#include "local/nodes/node_outages.hpp"
#include "local/nodes/node_power.hpp"
#include "local/nodes/summary_kinds.hpp"
#include "local/queue/task_queue.hpp"
#include "local/rules/reservation.hpp"
#include "local/rules/reserved_node.hpp"

namespace fedsched {

/// A SummaryBuilder describes a cluster to the global agent: what it is, in a Hello, and how it stands, in a
/// Summary whose size does not grow with the nodes or the queue. It changes nothing in the cluster.
class SummaryBuilder {
 public:
  /// The parts of the agent that a summary describes. All must outlive the builder.
  struct Sources {
    const NodePool& nodes;
    const NodeOutages& outages;
    const NodePower& power;
    const Monitor& monitor;
    const TaskQueue& queue;
    const ReservedNode& reserved;
  };

  SummaryBuilder(const Cluster& cluster, const Sources& sources);

  [[nodiscard]] const Hello& hello() const { return hello_; }

  /// Whether summaries list the nodes' rooms. By default they do.
  [[nodiscard]] bool reports_rooms() const { return reports_rooms_; }
  void set_reports_rooms(bool reports) { reports_rooms_ = reports; }
  /// Whether summaries have the figures that a controller needs. By default they do not.
  [[nodiscard]] bool controlled() const { return controlled_; }
  void set_controlled(bool controlled) { controlled_ = controlled; }

  /// Overwrites `summary`, and reuses its buffers. `reservation` is null if none is to be reported.
  void build(Time now, const Amounts& running_work, const Reservation* reservation, Summary& summary) const;

 private:
  void add_rooms(Summary& summary) const;
  void add_backfill(const Reservation& reservation, Summary& summary) const;
  void add_stuck_jobs(Summary& summary) const;
  /// Appends the queues that have jobs.
  void add_queue_loads(std::vector<QueueLoad>& loads) const;

  Sources from_;
  SummaryKinds kinds_;
  Hello hello_;
  bool has_labels_;
  /// Whether other schedulers may use the nodes, or take them away.
  bool shares_nodes_;
  bool reports_rooms_ = true;
  bool controlled_ = false;
};

}  // namespace fedsched
