// The placer `fgd`, fragmentation gradient descent (Weng et al., USENIX ATC 2023), takes the node and device
// where GPU fragmentation grows least.
#include "local/policies/fgd.hpp"

#include <algorithm>
#include <cmath>

#include "common/base/random.hpp"
#include "local/placer.hpp"

namespace fedsched {

double fragmentation(const FreeState& node, std::span<const Expected> typical) {
  const std::int64_t idle = node.idle_gpu();
  double sum = 0;
  for (const auto& [demand, weight, allowed] : typical) {
    const std::int64_t each = std::min(demand.gpu, kDevice);
    std::int64_t too_small = 0;
    std::int64_t usable = 0;
    for (const std::int64_t free : node.devices) (free < each ? too_small : usable) += std::min(free, each);
    const bool runs = demand.gpu > 0 && demand.gpu <= usable && demand.cpu <= node.cpu && allowed[node.kind];
    sum += weight * static_cast<double>(runs ? too_small : idle);
  }
  return sum;
}

namespace {

class FgdPlacer final : public Placer {
 public:
  explicit FgdPlacer(std::uint64_t seed) : random_(seed) {}

  void note_arrival(const Task& task) override {
    if (!foreseen_) seen_.add({task.demand.cpu, 0, task.demand.gpu}, task.selector, task.instances);
  }

  void preview_tasks(std::span<const Task> tasks) override {
    for (const Task& task : tasks) note_arrival(task);
    foreseen_ = true;
  }

  void place(PlacementContext& context) override {
    const NodePool& nodes = context.nodes();
    if (seen_.refresh_due()) find_typical(nodes);
    while (tie_breaks_.size() < nodes.size()) tie_breaks_.push_back(random_.uniform());
    cache_.begin(nodes, context.demand());
    const auto best_on = [&](NodeId node) {
      return cache_.of(node, [&](const FreeState& state) { return score(context, node, state); });
    };
    ranking_.place_each_on_devices(
        context, [&](NodeId node) { return best_on(node).value + tie_breaks_[node]; },
        [&](NodeId node) { return best_on(node).devices; });
  }

 private:
  /// Finds the commonest shapes that together cover 95% of the instances.
  void find_typical(const NodePool& nodes) {
    typical_.clear();
    cache_.clear();
    double all = 0;
    for (const auto& [key, seen] : seen_.shapes()) {
      typical_.emplace_back(key.first, seen.selector, seen.instances, nodes);
      all += seen.instances;
    }
    std::ranges::stable_sort(typical_, std::greater<>(), &Expected::weight);
    double covered = 0;
    auto end = typical_.begin();
    while (covered < 0.95 * all) covered += end++->weight;
    typical_.erase(end, typical_.end());
    for (Expected& shape : typical_) shape.weight /= covered;
  }

  /// A whole number from 0 to 100, as a Kubernetes scheduler's are. The published figures need this rounding:
  /// without it, differences too small to matter scatter the pods.
  [[nodiscard]] NodeScore score(const PlacementContext& context, NodeId node, const FreeState& state) const {
    const Resources& demand = context.demand();
    const double before = fragmentation(state, typical_);
    const auto on = [&](DeviceSet devices) {
      const double growth = (fragmentation(state.after(demand, devices), typical_) - before) / kDevice;
      return NodeScore{std::floor(100 / (1 + std::exp(growth))), devices};
    };
    if (demand.gpu % kDevice == 0) return on(context.nodes().tightest_devices(node, demand.gpu));
    NodeScore best{-1, 0};
    for (std::size_t device = 0; device < state.devices.size(); ++device) {
      if (state.devices[device] < demand.gpu) continue;
      if (const NodeScore tried = on(DeviceSet{1} << device); tried.value > best.value) best = tried;
    }
    return best;
  }

  Random random_;
  /// A random number below 1 for each node. It breaks ties, the same way all through a run.
  std::vector<double> tie_breaks_;
  SeenShapes seen_;
  bool foreseen_ = false;
  std::vector<Expected> typical_;
  ScoreCache cache_;
  Ranking ranking_;
};

}  // namespace

Registered<Placer> fgd_place() {
  return {"fgd", "Where the GPU that typical tasks could not use grows least", make_seeded<FgdPlacer>};
}

}  // namespace fedsched
