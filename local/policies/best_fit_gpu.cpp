// The placer `best-fit-gpu` takes the node that is left with the least free cores / 128 + free GPUs / 8. It
// is the best fit that Weng et al. (USENIX ATC 2023) compare with.
#include "local/placer.hpp"

namespace fedsched {
namespace {

class BestFitGpuPlacer final : public Placer {
 public:
  void place(PlacementContext& context) override {
    constexpr Resources kLargestNode = {128 * kCore, 0, 8 * kDevice};
    ranking_.fill_each(context, [&](NodeId node) {
      return -shares(context.nodes().idle(node) - context.demand(), kLargestNode).sum();
    });
  }

 private:
  Ranking ranking_;
};

}  // namespace

Registered<Placer> best_fit_gpu_place() {
  return {"best-fit-gpu", "The node left with the least free cores / 128 + free GPUs / 8",
          make_plain<BestFitGpuPlacer>};
}

}  // namespace fedsched
