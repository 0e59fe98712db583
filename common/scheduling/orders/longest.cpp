// The order `longest` runs first the task with the longest estimated path to its job's end.
#include "common/scheduling/order.hpp"

namespace fedsched {
namespace {

class Longest final : public Order {
 public:
  [[nodiscard]] double rank(const OrderFacts& facts) const override { return -facts.path; }
};

}  // namespace

Registered<Order> longest_order() {
  return {"longest", "The longest estimated path to the job's end first", make_plain<Longest>};
}

}  // namespace fedsched
