#pragma once

#include <deque>
#include <vector>

#include "common/base/random.hpp"
#include "common/model/service_messages.hpp"
#include "local/placement_context.hpp"
#include "local/policies/gpu_packing.hpp"

namespace fedsched {

/// A PlacementJudge gives the placements of `ppo` their reward, in hindsight. It waits for the next tasks to
/// arrive, and then asks what the placement did to them: how much more of the cluster's scarcest resource it
/// has stranded on its node, where those tasks cannot use it. The same is asked of some other nodes that had
/// room, and the reward is the lead over their mean.
class PlacementJudge {
 public:
  explicit PlacementJudge(std::uint64_t seed) : random_(seed) {}

  void note_arrival(const Task& task);
  /// Call it before the instance takes its node.
  void note_placement(const PlacementContext& context, NodeId chosen);
  /// Removes and returns the outcomes that are known.
  std::vector<PlacementOutcome> take_outcomes();

 private:
  /// A node as it was, and as it would be with the instance.
  struct Alternative {
    FreeState before;
    FreeState after;
  };

  struct Pending {
    PlacementOutcome outcome;
    std::vector<Alternative> nodes;
    /// The scarcest resource, and how much of it a node has on average.
    std::size_t resource = 0;
    double unit = 0;
    /// The number of the arrival that completes its evidence.
    std::uint64_t due = 0;
  };

  void judge_oldest();

  Random random_;
  /// The latest tasks' demands.
  std::deque<Resources> arrivals_;
  std::uint64_t arrived_ = 0;
  std::deque<Pending> pending_;
  std::vector<PlacementOutcome> outcomes_;
};

}  // namespace fedsched
