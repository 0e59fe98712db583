// The placer `round-robin` puts each instance on the next node in turn that has room.
#include <algorithm>

#include "local/placer.hpp"

namespace fedsched {
namespace {

class RoundRobinPlacer final : public Placer {
 public:
  void place(PlacementContext& context) override {
    const std::span<const NodeId> candidates = context.candidates();
    lap_.clear();
    std::ranges::rotate_copy(candidates, std::ranges::lower_bound(candidates, next_),
                             std::back_inserter(lap_));
    while (!lap_.empty()) {
      for (const NodeId node : lap_) {
        context.take(node);
        next_ = node + 1;
        if (context.remaining() == 0) return;
      }
      std::erase_if(lap_, [&](NodeId node) { return !context.fits(node); });
    }
  }

 private:
  NodeId next_ = 0;
  std::vector<NodeId> lap_;
};

}  // namespace

Registered<Placer> round_robin_place() {
  return {"round-robin", "The next node in turn with room", make_plain<RoundRobinPlacer>};
}

}  // namespace fedsched
