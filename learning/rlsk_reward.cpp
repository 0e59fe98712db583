#include "learning/rlsk_reward.hpp"

#include <algorithm>
#include <cmath>

namespace fedsched {
namespace {

double deviation(double mean, double mean_square) {
  return std::sqrt(std::max(mean_square - (mean * mean), 0.0));
}

}  // namespace

double rlsk_reward(std::span<const Resources> used, std::span<const Resources> capacities) {
  constexpr double kImbalanceWeight = 0.5;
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
  return mean_over(shares(all_used, all_capacity), all_capacity) -
         (kImbalanceWeight * (deviation(mean, mean_square) + within));
}

RewardCurve::RewardCurve(const Federation& federation) : used_(federation.clusters.size()) {
  for (const Cluster& cluster : federation.clusters) capacities_.push_back(cluster.capacity());
}

void RewardCurve::add(const ReplayLog& log) {
  for (const ClusterSample& sample : log.samples) {
    used_[sample.cluster] = sample.used;
    points_.push_back({sample.time, rlsk_reward(used_, capacities_), sum_until(sample.time)});
  }
}

double RewardCurve::sum_until(Time time) const {
  const auto after = std::ranges::upper_bound(points_, time, {}, &Point::time);
  if (after == points_.begin()) return 0;
  const Point& point = *std::prev(after);
  return point.sum + (point.reward * to_seconds(time - point.time));
}

double RewardCurve::mean(Time from, Time until) const {
  return (sum_until(until) - sum_until(from)) / to_seconds(until - from);
}

}  // namespace fedsched
