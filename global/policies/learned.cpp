// The route `learned` scores (job, cluster) pairs with a network and sends the best, unless that scores below
// 0, which is the score of waiting. It waits only if no cluster has unneeded room for any job that it scores.
// The rules then send a job that can start whole.
//
// The jobs that it scores are a shortlist, so its cost does not grow with the queue: the first of each view,
// and the first that each of a few open clusters could start.
#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

#include "common/inference/scorer.hpp"
#include "global/policies/learned_features.hpp"

namespace fedsched {
namespace {

enum View : std::uint8_t { kSmallest = 1, kLongest, kLargest, kQuickest, kWidest, kLightest, kViewsEnd };

constexpr std::size_t kMostOpenClusters = 3;

struct Pair {
  const RoutedJob* job;
  ClusterId cluster;
  /// The job's score for each of its eligible clusters, valid until the next scoring. Empty if the model has
  /// failed.
  std::span<const float> scores = {};
};

class LearnedRouter final : public Router {
 public:
  LearnedRouter(const Model& model, std::size_t clusters)
      : scorer_(kRouteFeatures.scorer_for(model)),
        width_(kRouteFeatures.width_in(model)),
        waiting_(clusters) {
    if (!kRouteFeatures.are_first_in(model)) steady_scorer_.emplace(model, kSteadyRouteFeatureSet, width_);
  }

  [[nodiscard]] std::vector<JobRank> views() const override {
    return {[](const RoutedJob& job) { return job.size; },
            [](const RoutedJob& job) { return -to_seconds(job.profile.critical_path); },
            [](const RoutedJob& job) { return -job.size; },
            [](const RoutedJob& job) { return job.size + to_seconds(job.profile.critical_path); },
            [](const RoutedJob& job) {
              const Resources& shape = job.profile.first_shapes.front();
              return -static_cast<double>(shape.gpu > 0 ? shape.gpu * kCore : shape.cpu) -
                     (1 - 1 / (1 + job.size));
            },
            [](const RoutedJob& job) { return job.profile.work[0]; }};
  }

  void route(RoutingContext& context) override {
    make_shortlist(context, update_counts(context));
    const std::optional<Pair> best = choose(context);
    if (!best) return;
    if (!best->scores.empty())
      context.record_scores(*best->job, "the network's score", Scorecard::Wins::kHighest,
                            [&](std::size_t i) { return best->scores[i]; });
    context.send(*best->job, best->cluster);
  }

  [[nodiscard]] bool fell_back() const override {
    return scorer_.failed() || (steady_scorer_ && steady_scorer_->failed());
  }

 private:
  /// Returns whether any job has come, gone or started since the last round.
  bool update_counts(const RoutingContext& context) {
    bool changed = std::exchange(held_, context.held().size()) != context.held().size();
    for (ClusterId id = 0; id < waiting_.size(); ++id) {
      const std::size_t waiting = context.clusters()[id].queued().size();
      changed |= std::exchange(waiting_[id], waiting) != waiting;
    }
    return changed;
  }

  void add_to_shortlist(const RoutedJob* job) {
    if (job != nullptr && std::ranges::count(shortlist_, job) == 0) shortlist_.push_back(job);
  }

  /// While no cluster can start anything, and no job has moved, there is nothing new to decide.
  void make_shortlist(const RoutingContext& context, bool changed) {
    shortlist_.clear();
    const Turn& turn = context.turn();
    const RoutedJob* const startable = turn.startable();
    if (turn.empty() || (startable == nullptr && !changed)) return;
    const std::span<const ClusterView> clusters = context.clusters();
    by_load_.resize(startable != nullptr ? clusters.size() : 0);
    std::iota(by_load_.begin(), by_load_.end(), 0);
    std::ranges::sort(by_load_, {}, [&](ClusterId id) { return std::pair(clusters[id].load(), id); });
    std::size_t taken = 0;
    for (const ClusterId id : by_load_) {
      bound_.clear();
      clusters[id].add_rooms_to(bound_, startable->tier(), RoomUse::kUnneeded);
      const JobWindow window = [&](const RoutedJob& job) {
        return job.may_go_to(id) ? clusters[id].window(job, RoomUse::kUnneeded) : kNoRoom;
      };
      if (turn.first_that_fits(bound_, window, kSmallest) == nullptr) continue;
      for (std::size_t view = kSmallest; view < kViewsEnd; ++view)
        add_to_shortlist(turn.first_that_fits(bound_, window, view));
      if (++taken == kMostOpenClusters) break;
    }
    for (std::size_t view = kSmallest; view < kViewsEnd; ++view) add_to_shortlist(turn.first(view));
    add_to_shortlist(turn.oldest());
    if (steady_scorer_) add_to_shortlist(startable);
  }

  /// Returns a score for each eligible cluster of each shortlisted job, or nothing if the model has failed.
  std::span<const float> score_shortlist() {
    auto steady = shortlist_.end();
    if (steady_scorer_ && features_.is_steady())
      steady = std::ranges::stable_partition(shortlist_, [](const RoutedJob* job) {
                 return job->together_if_whole() == 0;
               }).begin();
    scores_.clear();
    const auto add_scores = [&](Scorer& scorer, std::span<const RoutedJob* const> jobs) {
      rows_.clear();
      for (const RoutedJob* job : jobs) features_.describe(*job, width_, rows_);
      std::ranges::copy(scorer.score(rows_), std::back_inserter(scores_));
    };
    if (steady != shortlist_.begin()) add_scores(scorer_, {shortlist_.begin(), steady});
    if (steady != shortlist_.end() && steady_scorer_) add_scores(*steady_scorer_, {steady, shortlist_.end()});
    return fell_back() ? std::span<const float>() : scores_;
  }

  /// Returns the pair of a shortlisted job and a cluster that scores highest, of those that score above 0 or
  /// that would start at once. A gang must start at once, since it gains nothing by queueing in a cluster.
  std::optional<Pair> choose(const RoutingContext& context) {
    if (shortlist_.empty()) return std::nullopt;
    features_.observe(context, to_seconds(context.turn().first(kLongest)->profile.critical_path));
    const std::span<const float> scores = score_shortlist();
    std::optional<Pair> best;
    double highest = -std::numeric_limits<double>::infinity();
    std::size_t row = 0;
    for (const RoutedJob* job : shortlist_) {
      const std::span<const float> own = scores.empty() ? scores : scores.subspan(row, job->eligible->size());
      for (const ClusterId id : *job->eligible) {
        const ClusterView& cluster = context.clusters()[id];
        const double score = scores.empty() ? fallback_score(cluster, *job) : scores[row++];
        const bool may_queue = score > 0 && !job->first_unit().is_gang();
        if (score <= highest || (!may_queue && !cluster.can_start(*job, RoomUse::kUnneeded))) continue;
        highest = score;
        best = {job, id, own};
      }
    }
    return best;
  }

  /// Decides as `late` with `shortest` does: the smallest job that can start, and for that the least loaded
  /// cluster.
  static double fallback_score(const ClusterView& cluster, const RoutedJob& job) {
    return cluster.is_open_to(job) ? (1 - (1e-9 * cluster.load())) / (1 + job.size) : 0;
  }

  Scorer scorer_;
  std::optional<Scorer> steady_scorer_;
  std::size_t width_;
  PairFeatures features_;
  /// In the last round: how many jobs had not started in each cluster, and how many were held.
  std::vector<std::size_t> waiting_;
  std::size_t held_ = 0;

  std::vector<ClusterId> by_load_;
  WindowBound bound_;
  std::vector<const RoutedJob*> shortlist_;
  std::vector<float> rows_;
  std::vector<float> scores_;
};

}  // namespace

Registered<Router> learned_route() {
  return {kLearned, "Ranks (job, cluster) pairs against waiting",
          [](const PartContext& context) {
            return std::make_unique<LearnedRouter>(*context.model, context.clusters);
          },
          true};
}

}  // namespace fedsched
