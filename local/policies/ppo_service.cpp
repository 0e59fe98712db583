// This is the placer `ppo` when its learned score comes from the policy service. Whatever the service does, a
// turn ends by its deadline.
#include <algorithm>
#include <utility>

#include "local/policies/placement_judge.hpp"
#include "local/policies/ppo.hpp"

namespace fedsched {
namespace {

/// After a failure the service is left alone for a pause that doubles up to the longest, so that a slow one
/// costs few deadlines.
constexpr Time kShortestQuiet = kSecond;
constexpr Time kLongestQuiet = 32 * kSecond;

class ServedPlacer final : public Placer {
 public:
  explicit ServedPlacer(const PartContext& context)
      : deadline_(context.service_deadline), judge_(context.seed) {}

  void note_arrival(const Task& task) override { judge_.note_arrival(task); }

  std::optional<ScoreQuery> ask(const PlacementContext& context) override {
    if (context.candidates().size() == 1 || context.now() < quiet_until_) return std::nullopt;
    ScoreQuery query{{}, deadline_};
    // Each outcome is sent once, since a late service has learned it too, and only to a service that last
    // answered.
    if (pause_ == kShortestQuiet) query.outcomes = judge_.take_outcomes();
    for (const NodeId node : context.candidates())
      std::ranges::copy(ppo_features(context, node), std::back_inserter(query.features));
    return query;
  }

  void place(PlacementContext& context) override {
    if (context.candidates().size() > 1) ++counts_[Count::kServiceSkipped];
    place_by(context, ScoreSource::kSkipped, {});
  }

  void place_answered(PlacementContext& context, std::span<const float> scores) override {
    const auto in_range = [](float score) { return score >= 0 && score <= 1; };
    if (scores.size() == context.candidates().size() && std::ranges::all_of(scores, in_range)) {
      ++counts_[Count::kServiceAnswers];
      pause_ = kShortestQuiet;
      place_by(context, ScoreSource::kService, scores);
      return;
    }
    ++counts_[scores.empty() ? Count::kServiceUnreachable : Count::kServiceErrors];
    quiet_until_ = context.now() + deadline_ + std::exchange(pause_, std::min(2 * pause_, kLongestQuiet));
    place_by(context, scores.empty() ? ScoreSource::kUnreachable : ScoreSource::kError, {});
  }

  void count(Counts& counts) const override { counts += counts_; }
  void record_notes_into(std::vector<PlacementNote>& notes) override { notes_ = &notes; }

 private:
  /// A node's learned score lasts for the turn, while its `weighted` score follows each instance.
  void place_by(PlacementContext& context, ScoreSource source, std::span<const float> learned) {
    const std::span<const NodeId> nodes = context.candidates();
    const auto score = [&](NodeId node) {
      const auto position = static_cast<std::size_t>(std::ranges::lower_bound(nodes, node) - nodes.begin());
      return ppo_score(context, node, source,
                       learned.empty() ? std::nullopt : std::optional<double>(learned[position]));
    };
    ranking_.place_each(
        context, [&](std::size_t position) { return score(nodes[position]).score; },
        [&](NodeId node) { return score(node).score; },
        [&](NodeId node) {
          if (context.placed() == 0 && nodes.size() > 1) judge_.note_placement(context, node);
          if (notes_ != nullptr) notes_->push_back(score(node));
        });
  }

  Time deadline_;
  PlacementJudge judge_;
  Ranking ranking_;
  Time quiet_until_ = 0;
  Time pause_ = kShortestQuiet;
  Counts counts_;
  std::vector<PlacementNote>* notes_ = nullptr;
};

}  // namespace

std::unique_ptr<Placer> make_served_ppo_placer(const PartContext& context) {
  return std::make_unique<ServedPlacer>(context);
}

}  // namespace fedsched
