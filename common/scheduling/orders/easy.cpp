// The order `easy` is first come first served with EASY backfilling (Lifka, JSSPP 1995).
#include "common/scheduling/order.hpp"

namespace fedsched {
namespace {

class Easy final : public Order {
 public:
  [[nodiscard]] double rank(const OrderFacts& facts) const override { return facts.arrival; }
  [[nodiscard]] bool reserves(const OrderFacts& /*facts*/) const override { return true; }
};

}  // namespace

Registered<Order> easy_order() {
  return {"easy", "First come first served; others go ahead only if their estimates do not delay the first",
          make_plain<Easy>};
}

}  // namespace fedsched
