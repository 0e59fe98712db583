#pragma once

#include <span>
#include <vector>

#include "common/base/time.hpp"
#include "common/model/job.hpp"
#include "common/scheduling/scorecard.hpp"
#include "local/nodes/monitor.hpp"
#include "local/nodes/node_pool.hpp"

namespace fedsched {

/// A PlacementContext holds one placement: an attempt to put one task's instances on nodes. It is all that a
/// Placer sees, and the only way in which a Placer can act. A choice that does not fit throws
/// std::logic_error, so no policy can break a capacity.
class PlacementContext {
 public:
  /// Both must outlive the context.
  PlacementContext(NodePool& nodes, const Monitor& monitor)
      : nodes_(nodes), monitor_(monitor), slot_of_(nodes.size()), limits_(nodes.size()) {}

  [[nodiscard]] Time now() const { return now_; }
  [[nodiscard]] const NodePool& nodes() const { return nodes_; }
  /// What each instance asks for.
  [[nodiscard]] const Resources& demand() const { return demand_; }
  [[nodiscard]] const Rates& rates() const { return task_->rates; }
  [[nodiscard]] const Task& task() const { return *task_; }
  /// The monitor has readings only for a placer that `reads_monitor`.
  [[nodiscard]] const Monitor& monitor() const { return monitor_; }
  /// The nodes that had room when the placement began, ascending. Never empty.
  [[nodiscard]] std::span<const NodeId> candidates() const { return candidates_; }
  /// The instances that are still to be placed.
  [[nodiscard]] std::int32_t remaining() const { return remaining_; }
  [[nodiscard]] bool fits(NodeId node) const { return demand_.fits_in(nodes_.room(node)) && limit(node) > 0; }
  /// How many more instances, up to `most`, a candidate may take.
  [[nodiscard]] std::int32_t count(NodeId node, std::int32_t most) const {
    return nodes_.count_that_fit(node, demand_, std::min(most, limit(node)));
  }

  /// Puts one instance on a node, on the tightest devices if it needs a GPU.
  void take(NodeId node) { put({node, 1, demand_.gpu > 0 ? nodes_.tightest_devices(node, demand_.gpu) : 0}); }
  void take(NodeId node, DeviceSet devices) { put({node, 1, devices}); }
  /// Puts as many of the remaining instances on a node as fit there.
  void fill(NodeId node);

  /// Records the candidates' scores, to explain the choice. The highest wins. `score(position in candidates)`
  /// is called only if the agent keeps scorecards.
  template <class Score>
  void record_scores(const Score& score) const {
    if (scorecard_ != nullptr)
      *scorecard_ = Scorecard::of("the placer's score", Scorecard::Wins::kHighest, candidates_, score);
  }

  // For the agent:

  /// From now on, `record_scores` writes to `scorecard`, which must outlive the context.
  void record_scores_into(Scorecard& scorecard) { scorecard_ = &scorecard; }

  /// Begins a placement on the nodes `among`, which are ascending. Returns false if none of them has room.
  /// The task must outlast the placement.
  bool begin(Time now, const Task& task, std::int32_t instances, const std::vector<NodeId>& among);
  /// Lets each candidate take no more than `most(node)` instances, and drops those that may take none.
  template <class Most>
  void restrict(const Most& most) {
    for (const NodeId node : candidates_)
      limits_[node] = static_cast<std::int32_t>(std::min<std::int64_t>(most(node), limit(node)));
    is_restricted_ = true;
    std::erase_if(candidates_, [&](NodeId node) { return limits_[node] == 0; });
  }
  /// How many instances, up to `most`, the candidates may take together.
  [[nodiscard]] std::int32_t count_all(std::int32_t most) const;
  /// Whether the instances will take all the room there is, which leaves a placer nothing to choose.
  [[nodiscard]] bool takes_all_room() const {
    return std::ssize(candidates_) <= remaining_ && count_all(remaining_ + 1) <= remaining_;
  }
  [[nodiscard]] std::int32_t placed() const { return instances_ - remaining_; }
  [[nodiscard]] const std::vector<Slot>& slots() const { return slots_; }

 private:
  [[nodiscard]] std::int32_t limit(NodeId node) const { return is_restricted_ ? limits_[node] : kAnyNumber; }
  void put(const Slot& slot);

  NodePool& nodes_;
  const Monitor& monitor_;
  const Task* task_ = nullptr;
  Scorecard* scorecard_ = nullptr;
  Time now_ = 0;
  Resources demand_;
  std::int32_t instances_ = 0;
  std::int32_t remaining_ = 0;
  std::vector<NodeId> candidates_;
  std::vector<Slot> slots_;
  /// Each node's position in `slots_`, if it has a slot in this placement. Stale entries point at another
  /// node's slot.
  std::vector<std::uint32_t> slot_of_;
  /// By node: how many more instances it may take. Only the candidates' entries of a restricted placement
  /// count.
  std::vector<std::int32_t> limits_;
  bool is_restricted_ = false;
};

}  // namespace fedsched
