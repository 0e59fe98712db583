// The order `hierrl` is HierRL's low agent: a Q-network picks a cluster's next task by its demands, estimate
// and age.
#include "common/scheduling/orders/hierrl.hpp"

#include "common/inference/inference.hpp"
#include "common/inference/model.hpp"

namespace fedsched {
namespace {

void describe(const OrderFacts& facts, double age, const Amounts& idle, std::vector<float>& rows) {
  constexpr double kHour = 3600;
  for (const double share : facts.demand.of) rows.push_back(static_cast<float>(share));
  rows.push_back(compress(facts.path, kHour));
  rows.push_back(compress(age, 24 * kHour));
  for (const double share : idle.of) rows.push_back(static_cast<float>(share));
}

class HierrlOrder final : public Order {
 public:
  HierrlOrder(Network network, Chooser chooser)
      : network_(std::move(network)), chooser_(std::move(chooser)) {}

  /// Ranks by the Q-value that the task would have on arrival at a half-idle cluster. That sorts the global
  /// queue, and the tasks of one shape.
  [[nodiscard]] double rank(const OrderFacts& facts) const override {
    choice_.state.clear();
    describe(facts, 0, {{0.5, 0.5, facts.demand[2] > 0 ? 0.5 : 0}}, choice_.state);
    const float value = inference_.run(network_, choice_.state)[0];
    fell_back_ |= !std::isfinite(value);
    return std::isfinite(value) ? -value : 0;
  }

  [[nodiscard]] bool chooses() const override { return true; }
  [[nodiscard]] bool fell_back() const override { return fell_back_; }

  [[nodiscard]] std::size_t choose(std::span<const OrderCandidate> candidates,
                                   const Amounts& idle) const override {
    choice_.state.clear();
    for (const OrderCandidate& candidate : candidates)
      describe(candidate.facts, candidate.age, idle, choice_.state);
    choice_.allowed.assign(candidates.size(), true);
    const std::span<const float> values = inference_.run(network_, choice_.state);
    return chooser_ ? chooser_(choice_, values) : best_allowed_action(values, choice_.allowed);
  }

 private:
  Network network_;
  Chooser chooser_;
  // Only buffers and the record of failure change.
  mutable Inference inference_;
  mutable Choice choice_;
  mutable bool fell_back_ = false;
};

}  // namespace

std::unique_ptr<Order> make_hierrl_order(const Network& network, Chooser chooser) {
  return std::make_unique<HierrlOrder>(network, std::move(chooser));
}

Registered<Order> hierrl_order() {
  return {kHierrl, "HierRL's low agent: a Q-network picks the next task by its demands, estimate and age",
          [](const PartContext& context) {
            return make_hierrl_order(context.model->network(kLowFeatureSet, kLowFeatures, 1));
          },
          true};
}

}  // namespace fedsched
