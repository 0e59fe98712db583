// The order `easy-plus` is EASY++ (Tsafrir, Etsion and Feitelson, TPDS 2007): EASY backfilling by predicted
// run times, with the shortest job backfilled first.
#include "common/scheduling/order.hpp"

namespace fedsched {
namespace {

class EasyPlus final : public Order {
 public:
  [[nodiscard]] double rank(const OrderFacts& facts) const override { return facts.path; }
  [[nodiscard]] bool reserves(const OrderFacts& /*facts*/) const override { return true; }
  [[nodiscard]] bool oldest_leads() const override { return true; }
  [[nodiscard]] RunTimes run_times() const override { return RunTimes::kLastTwo; }
};

}  // namespace

Registered<Order> easy_plus_order() {
  return {"easy-plus",
          "Like easy, but predicts run times from the user's last two, and backfills shortest first",
          make_plain<EasyPlus>};
}

}  // namespace fedsched
