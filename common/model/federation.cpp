#include "common/model/federation.hpp"

#include <fmt/format.h>

#include <cmath>

#include "common/base/text.hpp"

namespace fedsched {

Power NodeGroup::power() const {
  const double cores = static_cast<double>(capacity.cpu) / kCore;
  const double gpus = static_cast<double>(capacity.gpu) / kDevice;
  const double usual_idle = (3 * cores) + (50 * gpus);
  const double idle = idle_watts.value_or(busy_watts ? *busy_watts / 2 : usual_idle);
  return {idle, busy_watts.value_or(idle + (3 * cores) + (250 * gpus)), boot_delay.value_or(120 * kSecond)};
}

Resources Cluster::capacity() const {
  Resources total;
  for (const NodeGroup& group : groups) total += group.capacity * group.count;
  return total;
}

Resources Cluster::largest_node() const {
  Resources most;
  for (const NodeGroup& group : groups) most = most_of(most, group.capacity);
  return most;
}

std::size_t Cluster::node_count() const {
  std::size_t total = 0;
  for (const NodeGroup& group : groups) total += static_cast<std::size_t>(group.count);
  return total;
}

std::vector<std::string> Cluster::node_names() const {
  std::vector<std::string> names;
  for (const NodeGroup& group : groups) {
    for (std::int32_t i = 0; i < group.count; ++i)
      names.push_back(group.is_one_node ? group.name : fmt::format("{}-{}", group.name, i));
  }
  return names;
}

Resources Federation::capacity() const {
  Resources total;
  for (const Cluster& cluster : clusters) total += cluster.capacity();
  return total;
}

std::size_t Federation::node_count() const {
  std::size_t total = 0;
  for (const Cluster& cluster : clusters) total += cluster.node_count();
  return total;
}

bool Federation::has_prices() const {
  return std::ranges::any_of(clusters, [](const Cluster& cluster) {
    return std::ranges::any_of(cluster.groups, [](const NodeGroup& group) { return group.price > 0; });
  });
}

bool Federation::has_elastic_nodes() const {
  return std::ranges::any_of(clusters, [](const Cluster& cluster) {
    return std::ranges::any_of(cluster.groups,
                               [](const NodeGroup& group) { return group.fixed_count() < group.count; });
  });
}

Cluster with_ample_storage(Cluster cluster) {
  const Resources::Named ample({{kEphemeralStorage, kAmpleStorage}});
  for (NodeGroup& group : cluster.groups) {
    if (!group.capacity.named.lists(kEphemeralStorage)) group.capacity.named += ample;
  }
  return cluster;
}

std::string describe(const Federation& federation) {
  const std::int64_t remote = std::ranges::count_if(
      federation.clusters, [](const Cluster& cluster) { return cluster.kubernetes.has_value(); });
  if (remote > 0) {
    Federation rest = federation;
    std::erase_if(rest.clusters, [](const Cluster& cluster) { return cluster.kubernetes.has_value(); });
    return counted(remote, "Kubernetes cluster") + (rest.clusters.empty() ? "" : ", and " + describe(rest));
  }
  const Amounts total = shares(federation.capacity(), {kCore, kGibibyte, kDevice});
  std::string text =
      fmt::format("{}, {}, {}, {} GiB", counted(std::ssize(federation.clusters), "cluster"),
                  counted(static_cast<std::int64_t>(federation.node_count()), "node"),
                  counted(std::llround(total[0]), "core"), with_commas(std::llround(total[1])));
  if (total[2] > 0) text += ", " + counted(std::llround(total[2]), "GPU");
  std::int64_t elastic = 0;
  for (const Cluster& cluster : federation.clusters) {
    for (const NodeGroup& group : cluster.groups) elastic += group.count - group.fixed_count();
  }
  if (elastic > 0) text += fmt::format("; {} of the nodes elastic", with_commas(elastic));
  return text;
}

}  // namespace fedsched
