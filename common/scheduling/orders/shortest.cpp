// The order `shortest` runs first the tasks of the job with the least predicted unstarted work.
#include "common/scheduling/order.hpp"

namespace fedsched {
namespace {

class Shortest final : public Order {
 public:
  [[nodiscard]] double rank(const OrderFacts& facts) const override { return facts.work; }
  [[nodiscard]] Reranking reranking() const override { return Reranking::kWithWork; }
  [[nodiscard]] RunTimes run_times() const override { return RunTimes::kPredicted; }
};

}  // namespace

Registered<Order> shortest_order() {
  return {"shortest", "The job with the least predicted unstarted work first", make_plain<Shortest>};
}

}  // namespace fedsched
