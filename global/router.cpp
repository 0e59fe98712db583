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
  if (routing.held().empty()) return nullptr;
  const std::span<const ClusterView> clusters = routing.clusters();
  Frontier rooms;
  for (const ClusterView& cluster : clusters) {
    if (!open(cluster)) continue;
    for (const Resources& room : cluster.rooms().rooms) rooms.add(room);
  }
  return routing.held().first_that_fits(rooms, [&](const RoutedJob& job, const Resources& demand) {
    return std::ranges::any_of(*job.eligible, [&](ClusterId id) {
      return open(clusters[id]) && clusters[id].rooms().holds(demand);
    });
  });
}

void ArrivalRouter::route(Routing& routing) {
  while (!routing.held().empty()) {
    const RoutedJob& job = routing.held().oldest();
    routing.send(job, pick(job, routing));
  }
}

}  // namespace fedsched
