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
    return is_open_to(clusters[id], job) ? std::optional(clusters[id].load()) : std::nullopt;
  });
}

const RoutedJob* first_startable(const RoutingContext& context, ClusterFilter passes) {
  return first_startable(context.held(), context.clusters(), passes);
}

const RoutedJob* first_startable(const HeldJobs& held, std::span<const ClusterView> clusters,
                                 ClusterFilter passes) {
  if (held.empty()) return nullptr;
  Frontier rooms;
  for (const ClusterView& cluster : clusters) {
    if (!passes(cluster)) continue;
    for (const Resources& room : cluster.rooms().rooms) rooms.add(room);
  }
  return held.first_judged(rooms, [&](const RoutedJob& job, const Resources& demand) {
    Verdict best = Verdict::kSkipShape;
    for (const ClusterId id : *job.eligible) {
      const ClusterView& cluster = clusters[id];
      if (passes(cluster) && cluster.rooms().holds(demand))
        best = std::min(best, cluster.judge_room(job.profile));
      if (best == Verdict::kTake) break;
    }
    return best;
  });
}

void ArrivalRouter::route(RoutingContext& context) {
  while (!context.held().empty()) {
    const RoutedJob& job = context.held().oldest();
    context.send(job, pick(job, context));
  }
}

}  // namespace fedsched
