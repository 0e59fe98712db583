// The placer `learned` ranks the nodes with a network, once for a task's turn, and fills them in that order,
// so its cost follows the groups of instances and not the instances.
#include "local/policies/learned.hpp"

#include <bit>

namespace fedsched {

std::array<float, kPlaceFeatures> learned_place_features(const PlacementContext& context, NodeId node) {
  const NodePool& nodes = context.nodes();
  const Resources& capacity = nodes.capacity(node);
  const Resources& demand = context.demand();
  const Resources idle = nodes.idle(node);
  const Amounts left = shares(idle - demand, capacity);
  const double scarcest = 1 - dominant_share(capacity - idle + demand, capacity);
  double device_left = 0;
  if (demand.gpu % kDevice != 0) {
    const auto device = static_cast<std::size_t>(std::countr_zero(nodes.tightest_devices(node, demand.gpu)));
    device_left = static_cast<double>(nodes.devices(node)[device] - demand.gpu) / kDevice;
  }
  return {static_cast<float>(left[0]),     static_cast<float>(left[1]),
          static_cast<float>(left[2]),     static_cast<float>(left.largest() - scarcest),
          static_cast<float>(device_left), static_cast<float>(dominant_share(demand, capacity)),
          idle == capacity ? 1.0F : 0.0F};
}

namespace {

class LearnedPlacer final : public Placer {
 public:
  explicit LearnedPlacer(const Model& model) : scorer_(model, kPlaceFeatureSet, kPlaceFeatures) {}

  void place(PlacementContext& context) override {
    const std::span<const NodeId> nodes = context.candidates();
    rows_.clear();
    row_of_.resize(context.nodes().size());
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      if (i == 0 || !context.nodes().alike(nodes[i - 1], nodes[i])) {
        const std::array<float, kPlaceFeatures> features = learned_place_features(context, nodes[i]);
        rows_.insert(rows_.end(), features.begin(), features.end());
      }
      row_of_[nodes[i]] = (rows_.size() / kPlaceFeatures) - 1;
    }
    const std::span<const float> scores = scorer_.score(rows_);
    ranking_.fill_each(context, [&](NodeId node) {
      const float* const left = &rows_[row_of_[node] * kPlaceFeatures];
      return scores.empty() ? -(left[0] + left[1] + left[2])
                            : scores[row_of_[node]];  // falls back to best-fit
    });
  }

  [[nodiscard]] bool fell_back() const override { return scorer_.failed(); }

 private:
  Scorer scorer_;
  Ranking ranking_;
  std::vector<float> rows_;
  /// Each node's row in `rows_`. Neighbours that are alike share a row.
  std::vector<std::size_t> row_of_;
};

}  // namespace

Registered<Placer> learned_place() {
  return {kLearned, "Ranks nodes by what the task would leave of them and of their GPUs",
          [](const PartContext& context) { return std::make_unique<LearnedPlacer>(*context.model); }, true};
}

}  // namespace fedsched
