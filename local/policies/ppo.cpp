// The placer `ppo` takes the node with the highest blend of a PPO actor's score and the score of `weighted`.
#include "local/policies/ppo.hpp"

#include "common/inference/inference.hpp"
#include "common/inference/model.hpp"
#include "local/placer.hpp"
#include "local/policies/weighted.hpp"

namespace fedsched {

PpoFeatures ppo_features(const PlacementContext& context, NodeId node) {
  const Resources& capacity = context.nodes().capacity(node);
  const Resources idle = context.nodes().idle(node);
  PpoFeatures features{};
  std::size_t next = 0;
  for (const Resources& amounts : {context.demand(), capacity - idle, idle}) {
    for (const double share : shares(amounts, capacity).of) features[next++] = static_cast<float>(share);
  }
  return features;
}

PlacementNote ppo_score(const PlacementContext& context, NodeId node, ScoreSource source,
                        std::optional<double> learned) {
  const WeightedScore parts =
      weighted_score(context.demand(), context.nodes().idle(node), context.nodes().capacity(node));
  const double score =
      learned ? (kPpoLearnedShare * *learned) + ((1 - kPpoLearnedShare) * parts.total()) : parts.total();
  return {node,
          static_cast<std::uint8_t>(source),
          score,
          learned.value_or(0),
          {parts.match[0], parts.match[1], parts.match[2], parts.utilization, parts.suitability}};
}

namespace {

class PpoPlacer final : public Placer {
 public:
  explicit PpoPlacer(const Model& model)
      : actor_(model.network(kPpoFeatureSet, std::tuple_size_v<PpoFeatures>, 1)) {}

  void place(PlacementContext& context) override {
    rows_.clear();
    for (const NodeId node : context.candidates()) {
      const PpoFeatures features = ppo_features(context, node);
      rows_.insert(rows_.end(), features.begin(), features.end());
    }
    const std::span<const float> outputs = inference_.run(actor_, rows_);
    const auto anew = [&](NodeId node) {
      return blend(context, node, inference_.run(actor_, ppo_features(context, node))[0]);
    };
    ranking_.place_each(
        context,
        [&](std::size_t position) {
          return blend(context, context.candidates()[position], outputs[position]).score;
        },
        [&](NodeId node) { return anew(node).score; },
        [&](NodeId node) {
          if (notes_ != nullptr) notes_->push_back(anew(node));
        });
  }

  [[nodiscard]] bool fell_back() const override { return fell_back_; }
  void record_notes_into(std::vector<PlacementNote>& notes) override { notes_ = &notes; }

 private:
  PlacementNote blend(const PlacementContext& context, NodeId node, float output) {
    fell_back_ |= std::isnan(output);
    return std::isnan(output) ? ppo_score(context, node, ScoreSource::kError, std::nullopt)
                              : ppo_score(context, node, ScoreSource::kModel, ppo_learned_score(output));
  }

  std::vector<PlacementNote>* notes_ = nullptr;
  Network actor_;
  Inference inference_;
  Ranking ranking_;
  std::vector<float> rows_;
  bool fell_back_ = false;
};

}  // namespace

Registered<Placer> ppo_place() {
  return {"ppo", "A PPO actor's score for each node, blended 7:3 with weighted",
          [](const PartContext& context) {
            return context.service_deadline > 0 ? make_served_ppo_placer(context)
                                                : std::make_unique<PpoPlacer>(*context.model);
          },
          true};
}

}  // namespace fedsched
