#include "global/policies/cluster_rows.hpp"

#include "common/inference/decider.hpp"
#include "common/inference/scorer.hpp"

namespace fedsched {

void describe_clusters(const RoutedJob& job, const RoutingContext& context, std::vector<float>& rows) {
  const std::span<const ClusterView> clusters = context.clusters();
  const Resources all_capacity = capacity_of(clusters);
  Amounts all_wanted;
  Amounts all_work;
  for (const ClusterView& cluster : clusters) {
    all_wanted += cluster.used() + cluster.ready();
    all_work += cluster.outstanding_work(context.now());
  }
  const Amounts all_loads = shares(all_wanted, all_capacity);
  const double horizon = context.forecast().horizon_seconds;
  const double path = to_seconds(job.profile.critical_path);
  const double held = compress(dominant_share(context.held().first_demand(), all_capacity), 10);
  const auto add_row = [&](bool is_delay, const Resources& own, const Amounts& loads, const Amounts& work) {
    const Amounts demand = shares(job.profile.first_demand, own);
    add_features(
        rows, {is_delay ? 1.0 : 0.0, load_feature(loads[0]), load_feature(loads[1]), load_feature(loads[2]),
               load_feature(all_loads[0]), load_feature(all_loads[1]), load_feature(all_loads[2]),
               compress(demand[0], 1), compress(demand[1], 1), compress(demand[2], 1),
               dominant_share(own, all_capacity), compress(path, 3600), capped_ratio(path, horizon, 3),
               capped_ratio(dominant_share(job.profile.work, own), horizon, 3),
               capped_ratio(dominant_share(work, own), horizon, 3), held});
  };
  rows.clear();
  for (const ClusterView& cluster : clusters)
    add_row(false, cluster.capacity(), loads_of(cluster), cluster.outstanding_work(context.now()));
  add_row(true, all_capacity, all_loads, all_work);
}

void allow_eligible(const RoutedJob& job, const RoutingContext& context, std::vector<bool>& allowed) {
  allowed.assign(context.clusters().size() + 1, false);
  for (const ClusterId cluster : *job.eligible) allowed[cluster] = true;
  allowed.back() = !context.federation_idle();
}

}  // namespace fedsched
