// The order `imported` lets a network that was trained outside fedsched pick a cluster's next task.
#include "common/scheduling/orders/imported.hpp"

#include <algorithm>

namespace fedsched {
namespace {

class ImportedOrder final : public Order {
 public:
  explicit ImportedOrder(std::shared_ptr<Decider> decider) : decider_(std::move(decider)) {}

  [[nodiscard]] double rank(const OrderFacts& facts) const override { return facts.arrival; }
  [[nodiscard]] RunTimes run_times() const override { return RunTimes::kPredicted; }
  [[nodiscard]] bool fell_back() const override { return decider_->fell_back(); }
  [[nodiscard]] bool chooses() const override { return true; }

  [[nodiscard]] std::size_t choose(std::span<const OrderCandidate> candidates,
                                   const Amounts& idle) const override {
    constexpr double kHour = 3600;
    if (candidates.size() == 1) return 0;
    candidates = candidates.first(std::min(candidates.size(), kOrderLayout.rows));
    choice_.state.clear();
    for (const auto& [facts, age] : candidates) {
      add_features(choice_.state,
                   {compress(facts.demand[0], 1), compress(facts.demand[1], 1), compress(facts.demand[2], 1),
                    facts.width, compress(facts.instances, 1000), compress(facts.duration, kHour),
                    compress(facts.path, kHour), compress(facts.work, kHour), compress(age, kHour), idle[0],
                    idle[1], idle[2]});
    }
    choice_.allowed.assign(candidates.size(), true);
    choice_.allowed.resize(kOrderLayout.actions);
    return decider_->decide(choice_, 0);
  }

 private:
  std::shared_ptr<Decider> decider_;
  /// Only a buffer.
  mutable Choice choice_;
};

}  // namespace

std::unique_ptr<Order> make_imported_order(std::shared_ptr<Decider> decider) {
  return std::make_unique<ImportedOrder>(std::move(decider));
}

Registered<Order> imported_order() {
  return {kImported, "A network of your own picks the next task",
          [](const PartContext& context) {
            return make_imported_order(make_network_decider(*context.model, kOrderLayout));
          },
          true};
}

}  // namespace fedsched
