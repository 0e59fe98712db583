// The order `smallest-area` is EASY backfilling by predicted run times, in which the job with the least
// predicted time x size is backfilled first.
#include "common/scheduling/order.hpp"

namespace fedsched {
namespace {

class SmallestArea final : public Order {
 public:
  [[nodiscard]] double rank(const OrderFacts& facts) const override { return facts.work; }
  [[nodiscard]] Reranking reranking() const override { return Reranking::kWithWork; }
  [[nodiscard]] bool reserves(const OrderFacts& /*facts*/) const override { return true; }
  [[nodiscard]] bool oldest_leads() const override { return true; }
  [[nodiscard]] RunTimes run_times() const override { return RunTimes::kPredicted; }
};

}  // namespace

Registered<Order> smallest_area_order() {
  return {"smallest-area", "Like easy, but with predicted run times, and backfills the least work first",
          make_plain<SmallestArea>};
}

}  // namespace fedsched
