#include "experiments/metrics/bounds.hpp"

#include <algorithm>
#include <numeric>

namespace fedsched {
namespace {

/// A Load is a job's work on one resource.
struct Load {
  /// Seconds after the first submission.
  double arrival;
  double work;
};

/// The work that arrives from any moment on still has to run after it.
double drain_bound(std::span<const Load> jobs, double capacity) {
  double bound = 0;
  double later_work = 0;
  for (std::size_t i = jobs.size(); i-- > 0;) {
    later_work += jobs[i].work;
    bound = std::max(bound, jobs[i].arrival + (later_work / capacity));
  }
  return bound;
}

/// A job stays in one cluster, so the k largest jobs have at best the k largest clusters. Both lists are
/// descending.
double largest_jobs_bound(std::span<const Load> jobs, std::span<const double> clusters) {
  double bound = 0;
  double work = 0;
  double capacity = 0;
  for (std::size_t k = 0; k < std::min(jobs.size(), clusters.size()); ++k) {
    work += jobs[k].work;
    capacity += clusters[k];
    bound = std::max(bound, work / capacity);
  }
  return bound;
}

/// The summed completion times if all jobs were there from the start and ran, least work first, on one
/// machine as large as the federation. `jobs` are descending.
double pooled_bound(std::span<const Load> jobs, double capacity) {
  double total = 0;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    total += (static_cast<double>(i + 1) * jobs[i].work / capacity) - jobs[i].arrival;
  }
  return total;
}

}  // namespace

Bounds lower_bounds(std::span<const TraceJob* const> jobs, const Federation& federation) {
  if (jobs.empty()) return {};
  Resources largest_cluster;
  for (const Cluster& cluster : federation.clusters)
    largest_cluster = most_of(largest_cluster, cluster.capacity());

  // Alone, a job needs its longest path, and its work's time on the largest cluster, or on all if it is
  // split.
  double makespan = 0;
  double total_jct = 0;
  const bool any_split = std::ranges::any_of(jobs, [](const TraceJob* entry) { return entry->job.split; });
  std::array<std::vector<Load>, kResourceCount> loads;
  for (const TraceJob* entry : jobs) {
    const double arrival = to_seconds(entry->job.submit - jobs.front()->job.submit);
    const Amounts work = entry->work();
    const double alone =
        std::max(to_seconds(entry->least_completion()),
                 dominant_share(work, entry->job.split ? federation.capacity() : largest_cluster));
    makespan = std::max(makespan, arrival + alone);
    total_jct += alone;
    for (std::size_t r = 0; r < kResourceCount; ++r) loads[r].push_back({arrival, work[r]});
  }

  for (std::size_t r = 0; r < kResourceCount; ++r) {
    std::vector<double> sizes;
    sizes.reserve(federation.clusters.size());
    for (const Cluster& cluster : federation.clusters) sizes.push_back(to_amounts(cluster.capacity())[r]);
    const double capacity = std::accumulate(sizes.begin(), sizes.end(), 0.0);
    if (capacity == 0) continue;
    makespan = std::max(makespan, drain_bound(loads[r], capacity));
    std::ranges::sort(sizes, std::greater<>());
    std::ranges::stable_sort(loads[r], std::greater<>(), &Load::work);
    if (!any_split) makespan = std::max(makespan, largest_jobs_bound(loads[r], sizes));
    total_jct = std::max(total_jct, pooled_bound(loads[r], capacity));
  }
  return {makespan, total_jct / static_cast<double>(jobs.size())};
}

}  // namespace fedsched
