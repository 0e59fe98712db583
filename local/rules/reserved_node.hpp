#pragma once

#include <optional>
#include <span>
#include <vector>

#include "local/nodes/node_pool.hpp"
#include "local/queue/queued_job.hpp"

namespace fedsched {

/// A ReservedNode is a node that takes nothing new until one wide task has room. Without it, narrow tasks
/// would take each bit of room as it comes free, and the wide one would run last. An order that plans asks
/// for it, whereas a Reservation comes from the rules.
class ReservedNode {
 public:
  /// The task that the node is reserved for.
  struct Claim {
    JobId job = 0;
    TaskRef ref;
  };

  /// `nodes` must outlive this object.
  explicit ReservedNode(const NodePool& nodes) : nodes_(nodes), busy_until_(nodes.size()) {}

  [[nodiscard]] const std::optional<Claim>& claim() const { return claim_; }
  /// The nodes that every task may use, ascending.
  [[nodiscard]] const std::vector<NodeId>& unreserved() const { return claim_ ? unreserved_ : nodes_.all(); }

  void note_start(std::span<const Slot> slots, Time expected_end);
  void note_finish(std::span<const Slot> slots);
  /// Reserves the node that is expected to be empty first, of those that are large enough. Does nothing if
  /// none is.
  void reserve(const Claim& claim, const Resources& demand);
  void cancel() { claim_.reset(); }
  /// Cancels the claim if other schedulers have taken too much of the node.
  void cancel_if_unsuitable() {
    if (claim_ && !suits(node_)) cancel();
  }

 private:
  [[nodiscard]] bool suits(NodeId node) const;
  const NodePool& nodes_;
  /// For each node, the latest expected end of what has started there since it was last empty.
  std::vector<Time> busy_until_;
  std::optional<Claim> claim_;
  Resources demand_;
  NodeId node_ = 0;
  std::vector<NodeId> unreserved_;
};

}  // namespace fedsched
