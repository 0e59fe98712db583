#pragma once

#include <map>
#include <vector>

#include "local/nodes/node_pool.hpp"
#include "local/nodes/node_power.hpp"

namespace fedsched {

/// ElasticNodes starts a cluster's elastic nodes when work is placed on them, and stops those that are idle.
///
/// To the rest of the agent, a node that is off has room like any other, so that gangs, reservations and
/// quotas need no case for it. Work that is placed there holds its room, and begins once the node has booted.
class ElasticNodes {
 public:
  /// From the cheapest to use to the dearest.
  enum class State : std::uint8_t { kFixed, kOn, kOff };

  /// `nodes` must outlive this object. A node that has the elastic label in a fixed group is always on.
  ElasticNodes(const Cluster& cluster, const NodePool& nodes);

  [[nodiscard]] bool any() const { return !states_.empty(); }
  /// The cluster must have `any`.
  [[nodiscard]] State state(NodeId node) const { return states_[node]; }

  /// Starts the node if it is off, and returns when it takes work.
  Time start(Time now, NodeId node, std::vector<PowerChange>& changes);
  /// Notes that work is running on the node already.
  void note_running(NodeId node);
  /// Call it after each round, to stop the nodes that have been idle for long enough.
  void stop_idle(Time now, std::vector<PowerChange>& changes);
  [[nodiscard]] Time next_stop() const { return next_stop_; }

 private:
  struct Group {
    NodeId end = 0;
    Time boot_delay = 0;
    Time idle_timeout = 0;
  };
  struct Started {
    Time ready = 0;
    /// kNever while it has work.
    Time stops = kNever;
  };

  [[nodiscard]] const Group& group_of(NodeId node) const;

  const NodePool& nodes_;
  std::vector<Group> groups_;
  /// By node; empty if none is elastic.
  std::vector<State> states_;
  std::map<NodeId, Started> started_;
  Time next_stop_ = kNever;
};

}  // namespace fedsched
