#pragma once

#include <vector>

#include "common/model/federation.hpp"

namespace fedsched {

/// A Monitor records what a cluster's nodes really use, as opposed to what is reserved on them. It samples
/// each node's Usage at every whole second, and answers with the mean over the last `kWindowSeconds`.
class Monitor {
 public:
  static constexpr int kWindowSeconds = 5;

  explicit Monitor(const Cluster& cluster);

  [[nodiscard]] std::size_t size() const { return limits_.size(); }
  /// The node's own rates.
  [[nodiscard]] const Rates& limits(NodeId node) const { return limits_[node]; }

  /// A reading holds until the node's next, so a source may report each second or only at a change. Time must
  /// never go back.
  void record(Time now, NodeId node, const Usage& usage);
  /// The node's mean usage over the window. Seconds before the node's first reading count as idle.
  [[nodiscard]] Usage mean(Time now, NodeId node) const;
  /// The mean share of the nodes' network rates, in the busier direction, by the latest readings.
  [[nodiscard]] double network() const;

 private:
  struct Reading {
    Time time;
    Usage usage;
  };

  std::vector<Rates> limits_;
  /// Each node's readings, oldest first.
  std::vector<std::vector<Reading>> readings_;
};

/// A UsageSource supplies a Monitor's readings: from a model of contention in a replay, or from the machines
/// themselves.
class UsageSource {
 public:
  virtual ~UsageSource() = default;

  /// Records at least the nodes whose usage has changed since the last call.
  virtual void measure(Time now, Monitor& monitor) = 0;
};

}  // namespace fedsched
