#include "local/policies/ppo.hpp"

#include "common/inference.hpp"
#include "common/model.hpp"
#include "local/placer.hpp"
#include "local/policies/weighted.hpp"

namespace fedsched {

PpoFeatures ppo_features(const Placing& placing, NodeId node) {
  const Resources& capacity = placing.nodes().capacity(node);
  const Resources idle = placing.nodes().idle(node);
  PpoFeatures features{};
  std::size_t next = 0;
  for (const Resources& amounts : {placing.demand(), capacity - idle, idle}) {
    for (const double share : shares(amounts, capacity).of) features[next++] = static_cast<float>(share);
  }
  return features;
}

namespace {

class PpoPlacer final : public Placer {
 public:
  explicit PpoPlacer(const Model& model)
      : actor_(model.network(kPpoNetwork, std::tuple_size_v<PpoFeatures>, 1)) {}

  void place(Placing& placing) override {
    rows_.clear();
    for (const NodeId node : placing.candidates()) {
      const PpoFeatures features = ppo_features(placing, node);
      rows_.insert(rows_.end(), features.begin(), features.end());
    }
    const std::span<const float> outputs = inference_.run(actor_, rows_);
    ranking_.place_each(
        placing,
        [&](std::size_t position) {
          return blend(placing, placing.candidates()[position], outputs[position]);
        },
        [&](NodeId node) {
          return blend(placing, node, inference_.run(actor_, ppo_features(placing, node))[0]);
        });
  }

  [[nodiscard]] bool fell_back() const override { return fell_back_; }

 private:
  double blend(const Placing& placing, NodeId node, float output) {
    const NodePool& nodes = placing.nodes();
    const double weighted = weighted_score(placing.demand(), nodes.idle(node), nodes.capacity(node)).total();
    fell_back_ |= std::isnan(output);
    return std::isnan(output) ? weighted : ppo_blend(output, weighted);
  }

  Network actor_;
  Inference inference_;
  Ranking ranking_;
  std::vector<float> rows_;
  bool fell_back_ = false;
};

}  // namespace

Registered<Placer> ppo_place() {
  return {"ppo", "A PPO actor's score for each node, blended 7:3 with weighted",
          [](const PartContext& context) { return std::make_unique<PpoPlacer>(*context.model); }, true};
}

}  // namespace fedsched
