#include "global/rules/bursting.hpp"

#include <algorithm>
#include <limits>

#include "common/model/elastic.hpp"

namespace fedsched {

bool apply_burst_after(Time now, Time burst_after, std::span<const ClusterView> clusters, RoutedJob& job) {
  const Time until = time_after(job.job->submit, burst_after);
  const bool must_wait =
      burst_after > 0 && now < until && std::ranges::any_of(clusters, &ClusterView::has_elastic_nodes);
  if (!must_wait && !is_kept_on_fixed_nodes(job.job->tasks.front())) return false;

  Job copy = *job.job;
  keep_on_fixed_nodes(copy);
  const auto holds_it = [&](const ClusterView& cluster) { return cluster.can_ever_hold(copy); };
  job.fixed_until = must_wait && (until == kNever || std::ranges::any_of(clusters, holds_it)) ? until : 0;
  if (job.fixed_until == 0) allow_elastic_nodes(copy);
  job.job = std::make_shared<const Job>(std::move(copy));
  return true;
}

std::optional<double> price_to_start(const ClusterView& cluster, const RoutedJob& job) {
  if (!cluster.is_open_to(job)) return std::nullopt;
  if (cluster.can_start(job, RoomUse::kOpenOnFixedNodes)) return 0;
  const Task& task = job.first_task();
  double least = std::numeric_limits<double>::max();
  for (const NodeKind& kind : cluster.hello().kinds) {
    if (!is_elastic(kind.labels) || !suits(kind, task)) continue;
    const std::int64_t each = times_on_empty_node(task.demand, kind.capacity, job.profile.first_instances);
    least = std::min(least, kind.price / static_cast<double>(std::max<std::int64_t>(each, 1)));
  }
  // Even without a price, an elastic node takes time to boot.
  return std::max(least, std::numeric_limits<double>::min());
}

}  // namespace fedsched
