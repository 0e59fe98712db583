// The placer `least-waste` puts an instance where it adds least to the GPU that is expected to stay unused,
// judging by the tasks that have arrived. The cost has three parts:
//
//   the price of the hole that it leaves on a shared device, less that of the hole it found;
//   the growth of the GPU that the node's CPU, memory or lack of whole devices would strand;
//   the scarcity of the node's kind, for tasks that accept only some kinds.
#include <algorithm>
#include <limits>

#include "local/placer.hpp"
#include "local/policies/gpu_packing.hpp"
#include "local/policies/hole_prices.hpp"

namespace fedsched {
namespace {

/// The weight of the cost's last two parts against the first.
constexpr double kRiskWeight = 0.2;
// These limits only save time.
constexpr double kMostExpected = 256;
constexpr std::int64_t kArrivalsPerStep = 4;
constexpr std::int64_t kEagerSteps = 100;

double copies_within(std::int64_t free, std::int64_t wanted) {
  return wanted > 0 ? static_cast<double>(free) / static_cast<double>(wanted)
                    : std::numeric_limits<double>::infinity();
}

class LeastWastePlacer final : public Placer {
 public:
  void note_arrival(const Task& task) override {
    ++arrivals_;
    if (task.demand.gpu > 0) seen_.add(task.demand, task.selector, task.instances);
  }

  void place(PlacementContext& context) override {
    const NodePool& nodes = context.nodes();
    const Resources& demand = context.demand();
    learn(nodes);
    cache_.begin(nodes, demand);
    const auto stranding = [&](NodeId node) {
      return cache_.of(node, [&](const FreeState& state) {
        const DeviceSet devices = nodes.tightest_devices(node, demand.gpu);
        return NodeScore{stranded(state.after(demand, devices)) - stranded(state), devices};
      });
    };
    const auto score = [&](NodeId node) {
      constexpr double kTieBreak = 1e-12;  // to the least free CPU
      const double risk =
          stranding(node).value + (static_cast<double>(demand.gpu) * scarcity_[nodes.kind_of(node)]);
      return -((kRiskWeight * risk) + best_hole(nodes, node, demand.gpu).value +
               (kTieBreak * static_cast<double>(nodes.room(node).cpu)));
    };
    ranking_.place_each_on_devices(context, score, [&](NodeId node) {
      return demand.gpu % kDevice == 0 ? stranding(node).devices : best_hole(nodes, node, demand.gpu).devices;
    });
  }

 private:
  void learn(const NodePool& nodes) {
    scarcity_.resize(nodes.kinds().size());
    if (seen_.refresh_due()) expect(nodes);
    if (expected_.empty() || arrivals_ < next_step_) return;
    next_step_ = arrivals_ + (arrivals_ < kEagerSteps ? 1 : kArrivalsPerStep);
    holes_.step(nodes);
    price_kinds(nodes);
  }

  /// Rebuilds the expected shapes, weighted by the GPU that they asked for and thinned by systematic
  /// sampling.
  void expect(const NodePool& nodes) {
    expected_.clear();
    cache_.clear();
    double all = 0;
    std::map<std::int64_t, double> sizes;
    for (const auto& [key, seen] : seen_.shapes()) {
      const std::int64_t gpu = key.first.gpu;
      all += seen.instances * static_cast<double>(gpu);
      sizes[std::min(gpu, kDevice)] += seen.instances * std::max(1.0, static_cast<double>(gpu) / kDevice);
    }
    holes_.set_sizes(sizes);
    double sum = 0;
    double drawn = 0;
    for (const auto& [key, seen] : seen_.shapes()) {
      sum += seen.instances * static_cast<double>(key.first.gpu);
      const double due = std::round(sum / all * kMostExpected);
      if (due > drawn) expected_.emplace_back(key.first, seen.selector, (due - drawn) / kMostExpected, nodes);
      drawn = due;
    }
  }

  /// Prices each kind of node by demand over supply, assuming that each shape spreads over the idle GPU that
  /// it accepts.
  void price_kinds(const NodePool& nodes) {
    std::vector<double> idle(scarcity_.size());
    double all = kDevice;  // a spare device keeps the ratios finite
    for (const NodeId node : nodes.all()) {
      const auto free = static_cast<double>(nodes.idle(node).gpu);
      idle[nodes.kind_of(node)] += free;
      all += free;
    }
    std::ranges::fill(scarcity_, 0);
    for (const Expected& shape : expected_) {
      double open = kDevice;
      for (std::size_t kind = 0; kind < idle.size(); ++kind) open += shape.allowed[kind] ? idle[kind] : 0;
      for (std::size_t kind = 0; kind < idle.size(); ++kind)
        scarcity_[kind] += shape.allowed[kind] ? shape.weight * all / open : 0;
    }
    for (double& load : scarcity_) load /= 1 + load;
  }

  /// The node's stranded GPU, averaged over the expected shapes: all idle GPU for a shape that does not fit,
  /// plus the square of what is left once its copies have used up the CPU or the memory, over the idle GPU.
  /// The square spreads a shortage, which light tasks then make up.
  [[nodiscard]] double stranded(const FreeState& node) const {
    const auto idle = static_cast<double>(node.idle_gpu());
    if (idle == 0) return 0;
    const std::int64_t whole = node.idle_devices() * kDevice;
    double sum = 0;
    for (const auto& [demand, weight, allowed] : expected_) {
      if (!allowed[node.kind]) continue;
      const double copies =
          std::min(copies_within(node.cpu, demand.cpu), copies_within(node.memory, demand.memory));
      const double left = std::max(0.0, idle - (copies * static_cast<double>(demand.gpu)));
      const bool blocked = copies < 1 || (demand.gpu > kDevice && demand.gpu > whole);
      sum += weight * ((blocked ? idle : 0) + (left * left / idle));
    }
    return sum;
  }

  /// For a fraction of a GPU: the device where it costs least, and that cost.
  [[nodiscard]] NodeScore best_hole(const NodePool& nodes, NodeId node, std::int64_t gpu) const {
    NodeScore best;
    if (gpu % kDevice == 0) return best;
    const std::span<const std::int64_t> devices = nodes.devices(node);
    for (std::size_t device = 0; device < devices.size(); ++device) {
      if (devices[device] < gpu) continue;
      const double cost = holes_.waste(devices[device] - gpu) - holes_.waste(devices[device]);
      if (best.devices == 0 || cost < best.value) best = {cost, DeviceSet{1} << device};
    }
    return best;
  }

  SeenShapes seen_;
  std::int64_t arrivals_ = 0;
  std::int64_t next_step_ = 0;
  std::vector<Expected> expected_;
  HolePrices holes_;
  /// By kind of node.
  std::vector<double> scarcity_;
  ScoreCache cache_;
  Ranking ranking_;
};

}  // namespace

Registered<Placer> least_waste_place() {
  return {"least-waste", "Where the least GPU is expected to stay unused, judging by the tasks so far",
          make_plain<LeastWastePlacer>};
}

}  // namespace fedsched
