#include "global/router.hpp"

#include <algorithm>

namespace fedsched {

std::optional<ClusterId> cheapest_cluster(const RoutedJob& job,
                                          const std::function<std::optional<double>(ClusterId)>& cost) {
  std::optional<ClusterId> best;
  double lowest = 0;
  for (const ClusterId cluster : *job.eligible) {
    const std::optional<double> price = cost(cluster);
    if (price && (!best || *price < lowest)) {
      best = cluster;
      lowest = *price;
    }
  }
  return best;
}

std::optional<ClusterId> open_cluster_for(const RoutedJob& job, std::span<const ClusterView> clusters) {
  return cheapest_cluster(job, [&](ClusterId id) {
    return clusters[id].is_open_to(job) ? std::optional(clusters[id].load()) : std::nullopt;
  });
}

Time window_in(std::span<const ClusterView> clusters, const RoutedJob& job, RoomUse use) {
  Time longest = kNoRoom;
  for (auto id = job.eligible->begin(); id != job.eligible->end() && longest != kNever; ++id)
    longest = std::max(longest, clusters[*id].window(job, use));
  return longest;
}

const RoutedJob* first_with_room(const RoutingContext& context) {
  if (context.held().empty()) return nullptr;
  WindowBound bound;
  for (const ClusterView& cluster : context.clusters())
    cluster.add_rooms_to(bound, context.held().first_tier(), RoomUse::kUnreserved);
  return context.turn().first_that_fits(
      bound, [&](const RoutedJob& job) { return window_in(context.clusters(), job, RoomUse::kUnreserved); });
}

void ArrivalRouter::route(RoutingContext& context) {
  while (const RoutedJob* const job = context.turn().oldest()) context.send(*job, pick(*job, context));
}

}  // namespace fedsched
