#include "experiments/metrics/balance.hpp"

#include <algorithm>
#include <cmath>

namespace fedsched {
namespace {

/// a + k x b.
Balance plus_scaled(const Balance& a, const Balance& b, double k) {
  return {a.utilization + (k * b.utilization), a.between + (k * b.between), a.within + (k * b.within)};
}

double deviation(double mean, double mean_square) {
  return std::sqrt(std::max(mean_square - (mean * mean), 0.0));
}

}  // namespace

Balance balance_of(std::span<const Resources> used, std::span<const Resources> capacities) {
  const auto count = static_cast<double>(used.size());
  Resources all_used;
  Resources all_capacity;
  double mean = 0;
  double mean_square = 0;
  double within = 0;
  for (std::size_t i = 0; i < used.size(); ++i) {
    all_used += used[i];
    all_capacity += capacities[i];
    Amounts share = shares(used[i], capacities[i]);
    const double utilization = mean_over(share, capacities[i]);
    mean += utilization / count;
    mean_square += utilization * utilization / count;
    for (double& value : share.of) value *= value;
    within += deviation(utilization, mean_over(share, capacities[i])) / count;
  }
  return {mean_over(shares(all_used, all_capacity), all_capacity), deviation(mean, mean_square), within};
}

Time busy_until(const Workload& workload, const Federation& federation) {
  Amounts work;
  for (const TraceJob& entry : workload.jobs) work += entry.work();
  const double needed = std::clamp(dominant_share(work, federation.capacity()), 1.0, 1e9);
  return std::max(workload.jobs.back().job.submit, workload.jobs.front().job.submit + from_seconds(needed));
}

BalanceCurve::BalanceCurve(const Federation& federation) : used_(federation.clusters.size()) {
  for (const Cluster& cluster : federation.clusters) capacities_.push_back(cluster.capacity());
}

void BalanceCurve::add(const ReplayLog& log) {
  for (const ClusterSample& sample : log.samples) {
    used_[sample.cluster] = sample.used;
    points_.push_back({sample.time, balance_of(used_, capacities_), sum_until(sample.time)});
  }
}

Balance BalanceCurve::sum_until(Time time) const {
  const auto after = std::ranges::upper_bound(points_, time, {}, &Point::time);
  if (after == points_.begin()) return {};
  const Point& point = *std::prev(after);
  return plus_scaled(point.sum, point.value, to_seconds(time - point.time));
}

Balance BalanceCurve::mean(Time from, Time until) const {
  return plus_scaled({}, plus_scaled(sum_until(until), sum_until(from), -1), 1 / to_seconds(until - from));
}

}  // namespace fedsched
