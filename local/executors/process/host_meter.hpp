#pragma once

#include <sys/types.h>

#include <map>

#include "local/executors/node_usage.hpp"

namespace fedsched {

/// A HostMeter reads from /proc what each run's session of processes uses. The kernel counts network traffic
/// only for the whole machine, so the runs get equal parts of it.
class HostMeter {
 public:
  explicit HostMeter(const Cluster& cluster) : usage_(cluster) {}

  /// `nodes` gives each run's node by its session id, which is its supervisor's process id.
  void measure(Time now, const std::map<pid_t, NodeId>& nodes, Monitor& monitor);

 private:
  NodeUsage usage_;
  /// The time of the last call, and the counters then, of each session and of the machine. They are in the
  /// units of NodeUsage times seconds.
  Time time_ = 0;
  std::map<pid_t, Usage> totals_;
  Usage machine_{};
};

}  // namespace fedsched
