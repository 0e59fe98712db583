// The route `learned` scores (job, cluster) pairs with a network and sends the best, unless that scores below
// 0, which is the score of waiting. When it sends nothing, it may recall an unstarted job for a cluster that
// could start it.
//
// The jobs that it scores are a shortlist, so its cost does not grow with the queue: the first of each view,
// and the first that each of a few open clusters could start.
#include <algorithm>
#include <utility>

#include "common/inference/scorer.hpp"
#include "global/policies/learned_features.hpp"

namespace fedsched {
namespace {

enum View : std::uint8_t { kSmallest = 1, kLongest, kLargest, kQuickest, kWidest, kLightest, kViewsEnd };

constexpr std::size_t kMostOpenClusters = 3;
/// Only this many of each cluster's unstarted jobs, the smallest, may be recalled.
constexpr std::size_t kMostRecallable = 4;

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
      : scorer_(model, kRouteFeatureSet, kRouteFeatures), waiting_(clusters) {}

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
    if (follow_up_recall(context)) return;
    const bool changed = update_counts(context);
    make_shortlist(context, changed);
    // A gang that waited in a cluster would count as its load, and keep out the small jobs that could run
    // there.
    const auto allowed = [&](const Pair& pair) {
      const auto is_gang = [](const Task& task) { return task.unit() > 1; };
      return std::ranges::none_of(pair.job->profile.first_tasks, is_gang) ||
             is_open_to(context.clusters()[pair.cluster], *pair.job);
    };
    if (const std::optional<Pair> best = choose(context, allowed)) {
      if (!best->scores.empty())
        context.record_scores(*best->job, "the network's score", Scorecard::Wins::kHighest,
                              [&](std::size_t i) { return best->scores[i]; });
      context.send(*best->job, best->cluster);
    } else if (context.open_recalls() == 0) {
      consider_recall(context);
    }
  }

  [[nodiscard]] bool fell_back() const override { return scorer_.failed(); }

 private:
  /// A job that has come back goes where it was recalled for. Scoring it again could send it round for ever.
  bool follow_up_recall(RoutingContext& context) {
    if (!recalled_ || context.open_recalls() > 0) return false;
    const auto [id, target] = *recalled_;
    recalled_.reset();
    const RoutedJob* const job = context.held().find(id);
    if (job == nullptr || !job->may_go_to(target)) return false;
    context.send(*job, target);
    return true;
  }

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
    const HeldJobs& held = context.held();
    if (held.empty()) return;
    const std::span<const ClusterView> clusters = context.clusters();
    open_.clear();
    for (ClusterId id = 0; id < clusters.size(); ++id) {
      if (is_open(clusters[id])) open_.push_back(id);
    }
    std::ranges::sort(open_, {}, [&](ClusterId id) { return std::pair(clusters[id].load(), id); });
    std::size_t taken = 0;
    for (const ClusterId id : open_) {
      const auto may_go = [&](const RoutedJob& job, const Resources& /*demand*/) {
        return job.may_go_to(id) ? clusters[id].judge_room(job.profile) : Verdict::kSkipShape;
      };
      if (held.first_judged(clusters[id].rooms(), may_go) == nullptr) continue;
      for (std::size_t view = kSmallest; view < kViewsEnd; ++view)
        add_to_shortlist(held.first_judged(clusters[id].rooms(), may_go, view));
      if (++taken == kMostOpenClusters) break;
    }
    if (shortlist_.empty() && !changed) return;
    for (std::size_t view = kSmallest; view < kViewsEnd; ++view) add_to_shortlist(&held.first(view));
    add_to_shortlist(&held.oldest());
  }

  void consider_recall(RoutingContext& context) {
    shortlist_.clear();
    const std::span<const ClusterView> clusters = context.clusters();
    for (const ClusterView& home : clusters) {
      if (!home.up_to_date()) continue;
      std::size_t seen = 0;
      for (const auto& entry : home.queued()) {
        const RoutedJob* const job = entry.second;
        if (++seen > kMostRecallable) break;
        const auto starts_it = [&](ClusterId id) { return is_open_to(clusters[id], *job); };
        if (!home.has_room_for(job->profile) && std::ranges::any_of(*job->eligible, starts_it))
          add_to_shortlist(job);
      }
    }
    if (const auto best = choose(
            context, [&](const Pair& pair) { return is_open_to(clusters[pair.cluster], *pair.job); })) {
      recalled_ = {best->job->id(), best->cluster};
      context.recall(*best->job);
    }
  }

  /// Returns the allowed pair of a shortlisted job and a cluster that scores highest, if that score is above
  /// 0.
  template <class Allowed>
  std::optional<Pair> choose(const RoutingContext& context, const Allowed& allowed) {
    if (shortlist_.empty()) return std::nullopt;
    const HeldJobs& held = context.held();
    features_.observe(context, held.empty() ? 0 : to_seconds(held.first(kLongest).profile.critical_path));
    rows_.clear();
    for (const RoutedJob* job : shortlist_) features_.describe(*job, rows_);
    const std::span<const float> scores = scorer_.score(rows_);

    std::optional<Pair> best;
    double highest = 0;
    std::size_t row = 0;
    for (const RoutedJob* job : shortlist_) {
      const std::span<const float> own = scores.empty() ? scores : scores.subspan(row, job->eligible->size());
      for (const ClusterId cluster : *job->eligible) {
        const double score =
            scores.empty() ? fallback_score(context.clusters()[cluster], *job) : scores[row++];
        if (score <= highest || !allowed(Pair{job, cluster})) continue;
        highest = score;
        best = {job, cluster, own};
      }
    }
    return best;
  }

  /// Decides as `late` with `shortest` does: the smallest job that can start, and for that the least loaded
  /// cluster.
  static double fallback_score(const ClusterView& cluster, const RoutedJob& job) {
    return is_open_to(cluster, job) ? (1 - (1e-9 * cluster.load())) / (1 + job.size) : 0;
  }

  Scorer scorer_;
  PairFeatures features_;
  /// In the last round: how many jobs had not started in each cluster, and how many were held.
  std::vector<std::size_t> waiting_;
  std::size_t held_ = 0;
  /// The job that is being recalled, and the cluster that it is for.
  std::optional<std::pair<JobId, ClusterId>> recalled_;

  std::vector<ClusterId> open_;
  std::vector<const RoutedJob*> shortlist_;
  std::vector<float> rows_;
};

}  // namespace

Registered<Router> learned_route() {
  return {kLearned,
          "Ranks (job, cluster) pairs against waiting, and recalls a job that another cluster could start",
          [](const PartContext& context) {
            return std::make_unique<LearnedRouter>(*context.model, context.clusters);
          },
          true};
}

}  // namespace fedsched
