// The controller `cluster-autoscaler` follows Kubernetes' Cluster Autoscaler and its defaults. It wakes as
// many nodes as the waiting work needs, and parks empty ones once utilisation has stayed below a half for ten
// minutes.
#include <algorithm>
#include <cmath>

#include "global/controllers/controller.hpp"

namespace fedsched {
namespace {

constexpr double kScaleDownUtilization = 0.5;
constexpr Time kScaleDownDelay = 600 * kSecond;

class ClusterAutoscaler final : public Controller {
 public:
  ControlAction act(const Observation& seen) override {
    const double used = std::max(seen.cpu, seen.memory);
    const auto awake = static_cast<double>(seen.awake_nodes);
    if (underused_since_ == kNever || seen.backlog > 0 || used >= kScaleDownUtilization)
      underused_since_ = seen.now;
    if (seen.backlog > 0) return {Control::kScaleUp, seen.missing_nodes};
    if (seen.now - underused_since_ < kScaleDownDelay) return {};
    return {Control::kScaleDown, std::llround(std::floor(awake * (1 - (used / kScaleDownUtilization))))};
  }

 private:
  Time underused_since_ = kNever;
};

}  // namespace

Registered<Controller> cluster_autoscaler_controller() {
  return {"cluster-autoscaler",
          "Wakes the nodes that waiting work needs; parks empty ones after ten minutes below half full",
          make_plain<ClusterAutoscaler>};
}

}  // namespace fedsched
