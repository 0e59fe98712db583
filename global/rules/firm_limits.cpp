#include "global/rules/firm_limits.hpp"

namespace fedsched {

void FirmLimits::divide(std::vector<QueueDemand> demands) {
  const auto place_of = [](const QueueDemand& demand) {
    QuotaDivider::Place first = QuotaDivider::kLastPlace;
    for (const QuotaDivider::Demand& cluster : demand.clusters) first = std::min(first, cluster.place);
    return std::pair(first.first, demand.share);
  };
  std::ranges::stable_sort(demands, {}, place_of);

  std::vector<Claimant> claimants;
  for (const QueueDemand& demand : demands) {
    Claimant sum;
    for (ClusterId id = 0; id < demand.clusters.size(); ++id) {
      const Claimant there = dividers_.at(demand.queue).claimant(id, demand.clusters[id]);
      sum = {sum.urgent + there.urgent, sum.all + there.all, sum.charged + there.charged,
             sum.used + there.used};
    }
    const Amounts own = to_amounts(demand.guarantee);
    claimants.push_back({at_least_zero(sum.urgent - own), at_least_zero(sum.all - own),
                         at_least_zero(sum.charged - own), at_least_zero(sum.used - own)});
  }
  const std::vector<Amounts> parts = divide_among(claimants, quota_on(guaranteed_, commons_));
  for (std::size_t i = 0; i < demands.size(); ++i) {
    QuotaDivider& divider = dividers_.at(demands[i].queue);
    divider.set_quota(quota_on(guaranteed_, demands[i].guarantee + rounded_down(parts[i])));
    divider.divide(demands[i].clusters);
  }
}

}  // namespace fedsched
