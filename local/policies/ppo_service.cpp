// This is the placer `ppo` when its learned score comes from the policy service. Whatever the service does, a
// turn ends by its deadline.
#include <algorithm>
#include <utility>

#include "common/base/random.hpp"
#include "local/policies/ppo.hpp"
#include "local/policies/weighted.hpp"

namespace fedsched {
namespace {

/// After a failure the service is left alone for a pause that doubles up to the longest, so that a slow one
/// costs few deadlines.
constexpr Time kShortestPause = kSecond;
constexpr Time kLongestPause = 32 * kSecond;
/// The most outcomes that wait for the service to come back. Later ones are dropped.
constexpr std::size_t kMostOutcomes = 1024;
/// Scores do not depend on each other, so a sample of the nodes teaches as much as all of them.
constexpr std::size_t kMostCandidates = 16;

/// The reward that agents report, which is this project's choice: minus the mean share of its node that an
/// instance leaves idle. Snug fits keep other nodes whole for the wide tasks that would otherwise wait.
double snugness(const Resources& demand, const Resources& idle, const Resources& capacity) {
  return -mean_over(shares(idle - demand, capacity), capacity);
}

class ServedPlacer final : public Placer {
 public:
  explicit ServedPlacer(const PartContext& context)
      : deadline_(context.service_deadline), random_(context.seed) {}

  std::optional<ScoreQuery> ask(const PlacementContext& context) override {
    if (context.candidates().size() == 1 || context.now() < quiet_until_) return std::nullopt;
    ScoreQuery query{{}, deadline_};
    // Each outcome is sent once, since a late service has learned it too, and only to a service that last
    // answered.
    if (pause_ == kShortestPause) query.outcomes = std::exchange(outcomes_, {});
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

      pause_ = kShortestPause;
      place_by(context, ScoreSource::kService, scores);
      return;
    }
    ++counts_[scores.empty() ? Count::kServiceUnreachable : Count::kServiceErrors];
    quiet_until_ = context.now() + deadline_ + std::exchange(pause_, std::min(2 * pause_, kLongestPause));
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
          if (context.placed() == 0 && nodes.size() > 1 && outcomes_.size() < kMostOutcomes)
            remember(context, node);
          if (notes_ != nullptr) notes_->push_back(score(node));
        });
  }

  void remember(const PlacementContext& context, NodeId chosen) {
    std::vector<NodeId> sample(context.candidates().begin(), context.candidates().end());
    std::erase(sample, chosen);
    random_.shuffle(sample);
    sample.resize(std::min(sample.size(), kMostCandidates - 1));
    sample.push_back(chosen);
    PlacementOutcome& outcome = outcomes_.emplace_back();
    double sum = 0;
    double last = 0;
    for (const NodeId node : sample) {
      const Resources idle = context.nodes().idle(node);
      const Resources& capacity = context.nodes().capacity(node);
      std::ranges::copy(ppo_features(context, node), std::back_inserter(outcome.features));
      outcome.weighted.push_back(
          static_cast<float>(weighted_score(context.demand(), idle, capacity).total()));
      sum += last = snugness(context.demand(), idle, capacity);
    }
    outcome.chosen = static_cast<std::uint32_t>(sample.size() - 1);
    // The task decides most of a reward, whatever the node. Subtracting the candidates' mean leaves only the
    // effect of the choice.
    outcome.reward = static_cast<float>(last - (sum / static_cast<double>(sample.size())));
  }

  Time deadline_;
  Random random_;
  Ranking ranking_;
  Time quiet_until_ = 0;
  Time pause_ = kShortestPause;

  std::vector<PlacementOutcome> outcomes_;
  Counts counts_;
  std::vector<PlacementNote>* notes_ = nullptr;
};

}  // namespace

std::unique_ptr<Placer> make_served_ppo_placer(const PartContext& context) {
  return std::make_unique<ServedPlacer>(context);
}

}  // namespace fedsched
