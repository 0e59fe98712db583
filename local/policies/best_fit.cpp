// The placer `best-fit` takes the node that is left with the least free share, summed over its resources.
#include "local/placer.hpp"

namespace fedsched {
namespace {

class BestFitPlacer final : public Placer {
 public:
  void place(PlacementContext& context) override {
    const NodePool& nodes = context.nodes();
    ranking_.fill_each(context, [&](NodeId node) {
      return -shares(nodes.idle(node) - context.demand(), nodes.capacity(node)).sum();
    });
  }

 private:
  Ranking ranking_;
};

}  // namespace

Registered<Placer> best_fit_place() {
  return {"best-fit", "The node left with the least free share, summed over its resources",
          make_plain<BestFitPlacer>};
}

}  // namespace fedsched
