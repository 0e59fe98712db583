// NodePower parks a cluster's empty fixed nodes to save energy, and wakes them again, as the global agent's
// Scale commands ask.
#pragma once

#include <functional>
#include <set>
#include <vector>

#include "common/model/gang.hpp"
#include "common/model/messages.hpp"
#include "local/nodes/node_pool.hpp"

namespace fedsched {

/// A PowerChange tells the driver that a node has been powered off or on.
struct PowerChange {
  NodeId node = 0;
  bool parked = false;
};

/// NodePower tracks which nodes are awake, parked or booting. One node of each group always stays awake, and
/// more while a gang needs them, so whatever the cluster could hold can still run.
class NodePower {
 public:
  /// `nodes` must outlive this object.
  NodePower(const Cluster& cluster, NodePool& nodes);

  /// Wakes at most `nodes` parked nodes, first those whose capacity `is_wanted`.
  void wake(Time now, std::int64_t nodes, const std::function<bool(const Resources&)>& is_wanted,
            std::vector<PowerChange>& power_changes);
  /// Parks at most `nodes` empty nodes, from the highest id down.
  void park(std::int64_t nodes, std::vector<PowerChange>& power_changes);
  /// Wakes enough nodes to hold the gang, and parks none of them until `forget_gangs`.
  void wake_for_gang(Time now, const Unit& gang, std::vector<PowerChange>& power_changes);
  void forget_gangs();
  /// Opens the nodes that have booted.
  void advance(Time now);
  [[nodiscard]] Time next_boot() const { return booting_.empty() ? kNever : booting_.begin()->first; }
  [[nodiscard]] PowerState state() const;

 private:
  struct Group {
    NodeId first;
    NodeId end;
    Power power;
    /// How many nodes are neither parked nor booting.
    std::int64_t awake;
    std::set<NodeId> parked;
    /// The fewest nodes that stay awake.
    std::int64_t floor = 1;
  };

  void wake_one(Time now, Group& group, std::vector<PowerChange>& power_changes);
  [[nodiscard]] bool is_empty(NodeId node) const { return nodes_.is_open(node) && nodes_.running(node) == 0; }

  NodePool& nodes_;
  std::vector<Group> groups_;
  std::set<std::pair<Time, NodeId>> booting_;
};

}  // namespace fedsched
