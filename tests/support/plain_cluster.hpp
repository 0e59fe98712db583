// The nodes and the placers of the plain scheduler.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/base/random.hpp"
#include "common/model/federation.hpp"

namespace fedsched {

struct PlainNode {
  Resources capacity;
  Resources used;
  /// Milli-GPUs in use on each device.
  std::vector<std::int64_t> devices;

  /// The devices that an instance would get, or nothing if it does not fit.
  [[nodiscard]] std::optional<DeviceSet> fit(const Resources& demand) const;
  /// `sign` is 1 to reserve and -1 to release.
  void change(const Resources& demand, DeviceSet chosen, int sign);
};

class PlainCluster {
 public:
  PlainCluster(const Cluster& cluster, std::string place, std::uint64_t seed);

  [[nodiscard]] bool has_room(const Resources& demand) const;
  /// Whether the nodes could take more than so many instances. If not, the placer has no say.
  [[nodiscard]] bool has_choice(const Resources& demand, std::int32_t instances) const;
  /// The placer's node for one instance, which must fit somewhere.
  NodeId choose(const Resources& demand, bool has_choice);

  std::vector<PlainNode> nodes;

 private:
  [[nodiscard]] double score(const PlainNode& node, const Resources& demand) const;

  std::string place_;
  Random random_;
  /// Where kube and round-robin begin to look.
  std::size_t start_ = 0;
};

}  // namespace fedsched
