// The placer `first-fit` fills the nodes that have room, in the order of their ids.
#include "local/placer.hpp"

namespace fedsched {
namespace {

class FirstFitPlacer final : public Placer {
 public:
  void place(PlacementContext& context) override {
    for (const NodeId node : context.candidates()) {
      context.fill(node);
      if (context.remaining() == 0) return;
    }
  }
};

}  // namespace

Registered<Placer> first_fit_place() {
  return {"first-fit", "The first node with room", make_plain<FirstFitPlacer>};
}

}  // namespace fedsched
