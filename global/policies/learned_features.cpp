#include "global/policies/learned_features.hpp"

#include <array>
#include <limits>

namespace fedsched {

namespace {

/// A cluster's unstarted jobs that are no larger than some job: their first tasks' dominant share, and their
/// work.
struct Ahead {
  double load;
  double seconds;
};

Ahead ahead_of(const RoutedJob& job, const ClusterView& cluster) {
  constexpr std::size_t kMostCounted = 64;
  Amounts demand;
  Amounts work;
  std::size_t counted = 0;
  for (const auto& [key, other] : cluster.queued()) {
    if (other->size > job.size) break;
    if (++counted > kMostCounted) return {std::max(1.0, dominant_share(demand, cluster.capacity())), 0};
    demand += other->profile.first_demand;
    work += other->profile.work;
  }
  return {dominant_share(demand, cluster.capacity()), dominant_share(work, cluster.capacity())};
}

}  // namespace

void PairFeatures::observe(const RoutingContext& context, double longest_path) {
  held_ = &context.held();
  now_ = context.now();
  const BacklogForecast forecast = context.forecast();
  horizon_ = forecast.horizon_seconds;
  arriving_ = forecast.arriving;
  steady_ = forecast.steady;
  startable_ = context.turn().startable();
  longest_path_ = longest_path;
  clusters_.clear();
  capacity_ = {};
  for (const ClusterView& cluster : context.clusters()) {
    const Resources& capacity = cluster.capacity();
    capacity_ += capacity;
    const Amounts free = cluster.unreserved();
    clusters_.push_back({&cluster,
                         dominant_share(cluster.outstanding_work(now_), capacity),
                         dominant_share(cluster.unstarted_work(), capacity),
                         shares(capacity, capacity) - cluster.utilization(),
                         cluster.hello().shapes.most(),
                         {std::llround(free[0]), std::llround(free[1]), std::llround(free[2])}});
  }
}

void PairFeatures::describe(const RoutedJob& job, std::size_t width, std::vector<float>& rows) const {
  const JobProfile& profile = job.profile;
  const double path = to_seconds(profile.critical_path);
  // How long the job's work takes on each cluster, and when that cluster would finish it.
  const auto time_on = [&](ClusterId id) {
    return dominant_share(profile.work, clusters_[id].view->capacity());
  };
  double quickest = std::numeric_limits<double>::infinity();
  double soonest = quickest;
  Resources eligible_capacity;
  for (const ClusterId id : *job.eligible) {
    const double time = time_on(id);
    eligible_capacity += clusters_[id].view->capacity();
    quickest = std::min(quickest, time);
    soonest = std::min(soonest, clusters_[id].backlog + time);
  }
  const bool confined = job.eligible->size() < clusters_.size();
  const double confined_work = confined ? dominant_share(held_->work_like(job), eligible_capacity) : 0;

  for (const ClusterId id : *job.eligible) {
    const ClusterFacts& cluster = clusters_[id];
    const double time = time_on(id);
    const Amounts wanted = shares(profile.first_demand, cluster.view->capacity());
    const double lengths = std::sqrt(dot(wanted, wanted) * dot(cluster.idle, cluster.idle));
    const Time window = cluster.view->window(job, RoomUse::kUnneeded);
    const bool open = profile.first_length <= window;
    // A job overtakes if it would get the next room that comes free, ahead of larger jobs.
    const Ahead ahead = ahead_of(job, *cluster.view);
    const bool overtakes = !open && ahead.load < 1 && time < cluster.unstarted - ahead.seconds;
    const std::array<float, kRouteFeatures.width> features = {
        open ? 1.0F : 0.0F,
        log_ratio(job.size, horizon_),
        log_ratio(path, horizon_),
        log_ratio(path + time, horizon_),
        capped_ratio(cluster.view->load(), 1, 2),
        capped_ratio(path, horizon_, 3),
        capped_ratio(quickest, horizon_, 3),
        capped_ratio(cluster.backlog, horizon_, 3),
        capped_ratio(cluster.backlog + time - soonest, horizon_, 3),
        capped_ratio(path, std::max(longest_path_, horizon_), 1),
        log_ratio(time, quickest),
        log_ratio(time, cluster.unstarted),
        log_ratio(cluster.backlog, horizon_),
        log_ratio(to_seconds(now_ - job.job->submit) + path + time, path + time),
        log_ratio(wanted.largest(), 1),
        capped_ratio(wanted.largest(), 1, 1),
        static_cast<float>(dominant_share(profile.first_shapes.front(), cluster.largest_node)),
        lengths > 0 ? static_cast<float>(dot(wanted, cluster.idle) / lengths) : 0,
        capped_ratio(static_cast<double>(cluster.view->queued().size()), 4, 2),
        1 - capped_ratio(static_cast<double>(job.eligible->size()), static_cast<double>(clusters_.size()), 1),
        arriving_ ? 1.0F : 0.0F,
        overtakes ? 1.0F : 0.0F,
        capped_ratio(ahead.load, 1, 2),
        profile.most_instances >= kFewestToProbe ? capped_ratio(job.size, horizon_ / 16, 2) : 0,
        cluster.view->queued().empty() ? capped_ratio(confined_work, horizon_ / 4, 2) : 0,
        log_ratio(time * dominant_share(cluster.view->capacity(), capacity_), job.size),
        capped_ratio(job.prediction.sigma, 2, 2),
        log_ratio(static_cast<double>(job.job->tasks.size()), 1),
        log_ratio(profile.most_instances, 1),
        job.together_if_whole() > 0 ? 1.0F : 0.0F,
        &job == startable_ ? 1.0F : 0.0F,
        open && window != kNever ? 1.0F : 0.0F,
        log_ratio(wanted.largest(), dominant_share(profile.first_demand, capacity_)),
        log_ratio(dominant_share(profile.first_demand, cluster.unreserved), 1)};
    rows.insert(rows.end(), features.begin(), features.begin() + static_cast<std::ptrdiff_t>(width));
  }
}

}  // namespace fedsched
