// The controller `threshold` is a table written by hand, over the figures and the steps that `q-learning`
// has.
#include <algorithm>

#include "global/controllers/q_learning.hpp"

namespace fedsched {
namespace {

/// Chosen on the training part of Alibaba's 2017 trace, for the least energy at 4% longer completion times.
constexpr double kParkBelow = 0.65;

std::size_t by_thresholds(const Observation& seen) {
  if (seen.backlog > 0) return static_cast<std::size_t>(Control::kScaleUp);
  return static_cast<std::size_t>(std::max(seen.cpu, seen.memory) < kParkBelow ? Control::kScaleDown
                                                                               : Control::kNothing);
}

}  // namespace

Registered<Controller> threshold_controller() {
  return {
      "threshold", "Wakes nodes when work waits; parks a few at a time while under 65% are used",
      [](const PartContext& /*context*/) { return make_q_controller(Settings::kRevised, by_thresholds); }};
}

}  // namespace fedsched
