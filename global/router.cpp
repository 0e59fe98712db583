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

const RoutedJob* first_startable(const Routing& routing,
                                 const std::function<bool(const ClusterView&)>& open) {
  return first_startable(routing.held(), routing.clusters(), open);
}

const RoutedJob* first_startable(const HeldJobs& held, std::span<const ClusterView> clusters,
                                 const std::function<bool(const ClusterView&)>& open) {
  if (held.empty()) return nullptr;
  Frontier rooms;
  for (const ClusterView& cluster : clusters) {
    if (!open(cluster)) continue;
    for (const Resources& room : cluster.rooms().rooms) rooms.add(room);
  }
  return held.first_judged(rooms, [&](const RoutedJob& job, const Resources& demand) {
    Verdict best = Verdict::kNoneOfItsShape;
    for (const ClusterId id : *job.eligible) {
      if (open(clusters[id])) best = std::min(best, judge_start(clusters[id], job, demand));
      if (best == Verdict::kTake) break;
    }
    return best;
  });
}

void ArrivalRouter::route(Routing& routing) {
  while (!routing.held().empty()) {
    const RoutedJob& job = routing.held().oldest();
    routing.send(job, pick(job, routing));
  }
}

}  // namespace fedsched
