#include "experiments/plan/sizes.hpp"

#include <algorithm>
#include <cmath>

#include "common/base/error.hpp"
#include "common/parse/federation_file.hpp"

namespace fedsched {

SizeSpace::SizeSpace(Federation given) : given_(std::move(given)) {
  const bool has_prices = given_.has_prices();
  for (std::size_t cluster = 0; cluster < given_.clusters.size(); ++cluster) {
    const std::vector<NodeGroup>& groups = given_.clusters[cluster].groups;
    for (std::size_t i = 0; i < groups.size(); ++i) {
      const double price = has_prices ? groups[i].price.value_or(0) : 1;
      if (price == 0) continue;
      parts_.push_back({cluster, i, false, price});
      given_sizes_.push_back(groups[i].fixed_count());
      if (!groups[i].min_count) continue;
      parts_.push_back({cluster, i, true, price});
      given_sizes_.push_back(groups[i].count - groups[i].fixed_count());
    }
  }
}

bool SizeSpace::has_elastic_parts() const { return std::ranges::any_of(parts_, &Part::is_elastic); }

double SizeSpace::fixed_rate(const Sizes& sizes) const {
  double rate = 0;
  for (std::size_t i = 0; i < parts_.size(); ++i)
    rate += parts_[i].is_elastic ? 0 : parts_[i].price * sizes[i];
  return rate;
}

std::optional<Federation> SizeSpace::federation_of(const Sizes& sizes) const {
  Federation federation = given_;
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    NodeGroup& group = federation.clusters[parts_[i].cluster].groups[parts_[i].group];
    if (parts_[i].is_elastic) group.min_count = group.count;
    group.count = sizes[i] + (parts_[i].is_elastic ? group.count : 0);
  }
  for (Cluster& cluster : federation.clusters)
    std::erase_if(cluster.groups, [](const NodeGroup& group) { return group.count == 0; });
  std::erase_if(federation.clusters, [](const Cluster& cluster) { return cluster.groups.empty(); });
  try {
    return parse_federation(format_federation(federation), "");
  } catch (const InputError&) {
    return std::nullopt;
  }
}

Sizes scaled(Sizes sizes, double factor) {
  for (std::int32_t& count : sizes)
    count = static_cast<std::int32_t>(std::min<double>(std::ceil((count * factor) - 1e-9), kMaxNodes));
  return sizes;
}

}  // namespace fedsched
