#include "local/placer.hpp"

namespace fedsched {
namespace {

class BestFitPlacer final : public Placer {
 public:
  void place(Placing& placing) override {
    const NodePool& nodes = placing.nodes();
    ranking_.fill_each(placing, [&](NodeId node) {
      return -shares(nodes.idle(node) - placing.demand(), nodes.capacity(node)).sum();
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
