// A Controller runs beside any policy, like an autoscaler: once in each period it may move jobs between
// clusters, or park or wake nodes.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "common/scheduling/registry.hpp"

namespace fedsched {

enum class Control : std::uint8_t { kNothing, kBalance, kMigrate, kScaleUp, kScaleDown };
inline constexpr std::array<const char*, 5> kControlNames = {"nothing", "balance", "migrate", "scale up",
                                                             "scale down"};

inline constexpr Time kControlPeriod = 30 * kSecond;

/// An Observation is the federation as a controller sees it. Shares are of the nodes that are awake or
/// booting.
struct Observation {
  Time now = 0;
  double cpu = 0;
  double memory = 0;
  double network = 0;
  /// The dominant share that waiting instances and held jobs want.
  double backlog = 0;
  /// The most loaded cluster's load less the least loaded one's, counting each up to 2.
  double imbalance = 0;
  std::int64_t nodes = 0;
  std::int64_t awake_nodes = 0;
  /// How many more nodes would hold the backlog, in the clusters where it waits.
  std::int64_t missing_nodes = 0;
  /// By Control: whether that action has anything to act on.
  std::vector<bool> allowed;

  // These two are sums since the start.
  /// Jobs x seconds that have waited for room, or have run before a migration restarted them.
  double waited = 0;
  /// The energy that the nodes which were not parked have drawn just for being on.
  double idle_joules = 0;
};

struct ControlAction {
  Control control = Control::kNothing;
  /// How many nodes to wake or park, at most.
  std::int64_t nodes = 0;
};

class Controller {
 public:
  virtual ~Controller() = default;

  /// An action that is not allowed does nothing.
  virtual ControlAction act(const Observation& seen) = 0;
};

const Registry<Controller>& controller_registry();

}  // namespace fedsched
