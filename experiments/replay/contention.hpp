#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "local/local_agent.hpp"

namespace fedsched {

/// Contention simulates the launches whose end is not known when they start, because they may be stopped, or
/// slowed by other instances on their node that compete for network and disk.
///
/// When a node's instances want more of a rate than the node has, each gets the same fraction of what it
/// wants. An instance runs at the lowest of its fractions, and uses all its rates and its CPU at that speed.
/// Its memory stays in use.
class Contention final : public UsageSource {
 public:
  // NOLINTNEXTLINE(bugprone-exception-escape): moving a launch's slots never allocates
  struct Active {
    Launch launch;
    Time start = 0;
  };

  explicit Contention(const Cluster& cluster);

  /// `duration` is the run time at full speed. A launch that uses rates has only one slot.
  void start(Time now, LaunchId id, const Launch& launch, Time duration);
  /// Removes a launch that has ended or is stopped. The returned launch's `spec` is no longer valid.
  Active remove(LaunchId id);
  /// Recomputes the speeds on each node where something has changed, and records those nodes' usage in the
  /// monitor. `changed` then lists the nodes.
  void measure(Time now, Monitor& monitor) override;
  [[nodiscard]] const std::vector<std::pair<NodeId, Usage>>& changed() const { return changed_; }

  [[nodiscard]] Time next_end() const { return ends_.empty() ? kNever : ends_.begin()->first.first; }
  /// The launch that ends first; on a tie, the one that started first.
  [[nodiscard]] LaunchId first_to_end() const { return ends_.begin()->second; }

 private:
  // NOLINTNEXTLINE(bugprone-exception-escape): moving a launch's slots never allocates
  struct Entry {
    Active active;
    Resources demand;
    Rates rates{};
    std::uint64_t sequence = 0;
    Time end = 0;
    double speed = 1;
  };

  Usage share_rates(Time now, NodeId node, const Rates& limits);
  void set_speed(Time now, LaunchId id, double speed);

  std::vector<Resources> capacities_;
  std::map<LaunchId, Entry> entries_;
  std::map<std::pair<Time, std::uint64_t>, LaunchId> ends_;
  std::uint64_t started_ = 0;
  /// By node: each launch there, and its number of instances.
  std::vector<std::map<LaunchId, std::int32_t>> launches_on_node_;
  std::set<NodeId> touched_;
  std::vector<std::pair<NodeId, Usage>> changed_;
};

}  // namespace fedsched
