// The order `fifo` runs tasks in the order in which they became ready.
#include "common/scheduling/order.hpp"

namespace fedsched {
namespace {

class Fifo final : public Order {
 public:
  /// All tasks tie, and the queue breaks ties by which came first.
  [[nodiscard]] double rank(const OrderFacts& /*facts*/) const override { return 0; }
};

}  // namespace

Registered<Order> fifo_order() {
  return {"fifo", "Tasks in the order in which they became ready", make_plain<Fifo>};
}

}  // namespace fedsched
