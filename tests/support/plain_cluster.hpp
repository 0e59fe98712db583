// The nodes and the placers of the plain scheduler (see plain_scheduler.hpp).
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/base/random.hpp"
#include "common/model/federation.hpp"
#include "common/model/job.hpp"

namespace fedsched {

/// A PlainNode is one node and what is in use on it.
struct PlainNode {
  const NodeGroup* group = nullptr;
  Resources used;
  std::int32_t instances = 0;
  /// Milli-GPUs in use on each device.
  std::vector<std::int64_t> devices;
  /// How many more instances the rules let it take.
  std::int32_t limit = kAnyNumber;

  /// The devices that an instance would get, or nothing if the node lacks room or may not run the task.
  [[nodiscard]] std::optional<DeviceSet> fit(const Task& task) const;
  /// How many instances of the task fit, up to `most`.
  [[nodiscard]] std::int32_t count(const Task& task, std::int32_t most) const;
  /// `sign` is 1 to add an instance and -1 to remove one.
  void change(const Resources& demand, DeviceSet chosen, int sign);
};

using PlainNodes = std::vector<PlainNode>;

/// The cluster must outlive its nodes.
PlainNodes empty_nodes(const Cluster& cluster);
/// Whether so many instances of the task fit at once.
bool has_room(const PlainNodes& nodes, const Task& task, std::int32_t instances = 1);

/// A PlainPlacer is first-fit, best-fit, kube, round-robin or weighted, by scoring every node each time.
class PlainPlacer {
 public:
  PlainPlacer(std::string place, std::uint64_t seed) : place_(std::move(place)), random_(seed) {}

  /// The node for one instance, which must fit somewhere. The placer has no say if the `remaining` instances
  /// of the turn take all the room.
  NodeId choose(const PlainNodes& nodes, const Task& task, std::int32_t remaining);

 private:
  [[nodiscard]] double score(const PlainNode& node, const Resources& demand) const;

  std::string place_;
  Random random_;
  /// Where kube and round-robin begin to look.
  std::size_t start_ = 0;
};

}  // namespace fedsched
