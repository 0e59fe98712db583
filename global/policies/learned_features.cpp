#include "global/policies/learned_features.hpp"

#include <array>
#include <limits>

#include "common/scorer.hpp"

namespace fedsched {

void PairFeatures::observe(const Routing& routing, double longest_path,
                           const std::vector<std::size_t>& waiting) {
  now_ = routing.now();
  const Outlook outlook = routing.outlook();
  horizon_ = outlook.horizon_seconds;
  arriving_ = outlook.arriving;
  longest_path_ = longest_path;
  clusters_.clear();
  for (const ClusterView& cluster : routing.clusters()) {
    const Resources& capacity = cluster.capacity();
    clusters_.push_back({&cluster, dominant_share(cluster.outstanding_work(now_), capacity),
                         dominant_share(cluster.unstarted_work(), capacity),
                         shares(capacity, capacity) - cluster.utilization(), cluster.hello().shapes.most(),
                         static_cast<double>(waiting[clusters_.size()])});
  }
}

void PairFeatures::describe(const RoutedJob& job, std::vector<float>& rows) const {
  const JobProfile& profile = job.profile;
  const double path = to_seconds(profile.critical_path);
  // How long its work takes on each cluster, and when that cluster would be through with it.
  const auto time_on = [&](ClusterId id) {
    return dominant_share(profile.work, clusters_[id].view->capacity());
  };
  double quickest = std::numeric_limits<double>::infinity();
  double soonest = quickest;
  for (const ClusterId id : *job.eligible) {
    const double time = time_on(id);
    quickest = std::min(quickest, time);
    soonest = std::min(soonest, clusters_[id].backlog + time);
  }

  for (const ClusterId id : *job.eligible) {
    const ClusterFacts& cluster = clusters_[id];
    const double time = time_on(id);
    const Amounts wanted = shares(profile.first_demand, cluster.view->capacity());
    const double lengths = std::sqrt(dot(wanted, wanted) * dot(cluster.idle, cluster.idle));
    const std::array<float, kRouteFeatures> features = {
        is_open_to(*cluster.view, job) ? 1.0F : 0.0F,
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
        capped_ratio(cluster.waiting, 4, 2),
        1 - capped_ratio(static_cast<double>(job.eligible->size()), static_cast<double>(clusters_.size()), 1),
        arriving_ ? 1.0F : 0.0F};
    rows.insert(rows.end(), features.begin(), features.end());
  }
}

}  // namespace fedsched
