// The placer `drs-greedy` takes the node where an instance raises DRS's reward most. It is the baseline that
// `drs` has to learn.
#include "local/policies/drs.hpp"

namespace fedsched {
namespace {

class DrsGreedyPlacer final : public Placer {
 public:
  void place(PlacementContext& context) override {
    const std::vector<double> gains = drs_gains(context);
    context.record_scores([&](std::size_t position) { return gains[context.candidates()[position]]; });
    // As for `drs`, the monitor shows nothing new until time passes.
    context.fill(
        *std::ranges::max_element(context.candidates(), {}, [&](NodeId node) { return gains[node]; }));
  }

  [[nodiscard]] bool reads_monitor() const override { return true; }
};

}  // namespace

Registered<Placer> drs_greedy_place() {
  return {"drs-greedy", "Where measured CPU, memory, network and disk become fullest and most even",
          make_plain<DrsGreedyPlacer>};
}

}  // namespace fedsched
