// The order `longest` runs first the task with the longest predicted path to its job's end.
#include "common/scheduling/order.hpp"

namespace fedsched {
namespace {

class Longest final : public Order {
 public:
  [[nodiscard]] double rank(const OrderFacts& facts) const override { return -facts.path; }
  [[nodiscard]] RunTimes run_times() const override { return RunTimes::kPredicted; }
};

}  // namespace

Registered<Order> longest_order() {
  return {"longest", "The longest predicted path to the job's end first", make_plain<Longest>};
}

}  // namespace fedsched
