// The order `learned` ranks tasks with a network. It weighs a job's work and paths against the time that the
// whole backlog will take, so it can run small jobs first and still start a long one before that would hold
// up the end.
#include "common/scheduling/orders/learned.hpp"

namespace fedsched {

std::array<float, kOrderFeatures.width> learned_order_features(const OrderFacts& facts) {
  const double horizon = facts.horizon;
  return {log_ratio(facts.work, horizon),       log_ratio(facts.path, horizon),
          log_ratio(facts.job_path, horizon),   log_ratio(facts.duration, horizon),
          log_ratio(facts.task_work, horizon),  log_ratio(facts.work + facts.job_path, horizon),
          capped_ratio(facts.path, horizon, 3), capped_ratio(facts.path, facts.job_path, 1),
          capped_ratio(facts.work, horizon, 3), log_ratio(facts.backlog, horizon),
          static_cast<float>(facts.width),      facts.job_started ? 1.0F : 0.0F,
          facts.jobs_arriving ? 1.0F : 0.0F,    facts.measured ? 1.0F : 0.0F,
          log_ratio(facts.instances, 1)};
}

namespace {

/// The share of the horizon that a task must take for its true length to matter.
constexpr double kLeastProbed = 0.01;
/// A task that wants more than this share of the largest node gets a reservation. Narrower tasks find room
/// without help.
constexpr double kLeastWidthReserved = 0.3;
/// The share of the horizon for which a job that needs the whole federation may be overtaken.
constexpr double kPatience = 0.11;
/// Ahead of any score.
constexpr double kFirstRank = -1e40;

class LearnedOrder final : public Order {
 public:
  explicit LearnedOrder(const Model& model)
      : scorer_(kOrderFeatures.scorer_for(model)),
        width_(kOrderFeatures.width_in(model)),
        is_first_(kOrderFeatures.are_first_in(model)) {}

  /// Without a horizon, as in the global agent, or with a failed model, the rank is that of `shortest`.
  [[nodiscard]] double rank(const OrderFacts& facts) const override {
    if (facts.reserved && !is_first_) return kFirstRank;
    if (facts.horizon == 0) return facts.work;
    const std::array<float, kOrderFeatures.width> features = learned_order_features(facts);
    const std::span<const float> score = scorer_.score(std::span(features).first(width_));
    return score.empty() ? facts.work : -score[0];
  }

  [[nodiscard]] Reranking reranking() const override { return Reranking::kWithBacklog; }
  [[nodiscard]] bool probes(const OrderFacts& facts) const override {
    return facts.instances >= kFewestToProbe && facts.task_work > kLeastProbed * facts.horizon;
  }
  [[nodiscard]] bool reserves(const OrderFacts& facts) const override {
    return facts.width > kLeastWidthReserved;
  }
  /// The more of the federation a job needs, the less likely it is to find room by luck.
  [[nodiscard]] Time patience(double share, double horizon) const override {
    if (is_first_ || share == 0) return kNever;
    return from_seconds(kPatience * horizon / std::sqrt(share));
  }
  [[nodiscard]] RunTimes run_times() const override {
    return is_first_ ? RunTimes::kEstimated : RunTimes::kPredicted;
  }
  [[nodiscard]] bool fell_back() const override { return scorer_.failed(); }

 private:
  /// Only the scorer's buffers and its record of failure change.
  mutable Scorer scorer_;
  std::size_t width_;
  /// A model with the first features is run as it was trained: on estimates, and with endless patience.
  bool is_first_;
};

}  // namespace

Registered<Order> learned_order() {
  return {kLearned, "Ranks tasks by their job's work and paths, against the time left for the whole backlog",
          [](const PartContext& context) { return std::make_unique<LearnedOrder>(*context.model); }, true};
}

}  // namespace fedsched
