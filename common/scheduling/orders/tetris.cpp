// The order `tetris`, after Tetris (Grandl et al., SIGCOMM 2014), takes the task with the highest
//
//   alignment / mean alignment - work / mean work,
//
// where alignment is the dot product of its demand and the idle resources, and the means are over the
// candidates, so that neither term outweighs the other by its unit.
#include <limits>

#include "common/scheduling/order.hpp"

namespace fedsched {
namespace {

class Tetris final : public Order {
 public:
  /// Tasks of one shape align equally, so among them the least work decides.
  [[nodiscard]] double rank(const OrderFacts& facts) const override { return facts.work; }
  [[nodiscard]] Reranking reranking() const override { return Reranking::kWithWork; }
  [[nodiscard]] RunTimes run_times() const override { return RunTimes::kPredicted; }
  [[nodiscard]] bool chooses() const override { return true; }

  [[nodiscard]] std::size_t choose(std::span<const OrderCandidate> candidates,
                                   const Amounts& idle) const override {
    double alignment = 0;
    double work = 0;
    for (const OrderCandidate& candidate : candidates) {
      alignment += dot(candidate.facts.demand, idle);
      work += candidate.facts.work;
    }
    const double work_weight = work > 0 ? alignment / work : 0;
    std::size_t best = 0;
    double best_score = -std::numeric_limits<double>::infinity();
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      const double score = dot(candidates[i].facts.demand, idle) - (work_weight * candidates[i].facts.work);
      if (score > best_score) {
        best = i;
        best_score = score;
      }
    }
    return best;
  }
};

}  // namespace

Registered<Order> tetris_order() {
  return {"tetris", "Demand that matches the idle resources, traded against the job's work left",
          make_plain<Tetris>};
}

}  // namespace fedsched
