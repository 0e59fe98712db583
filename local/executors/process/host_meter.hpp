#pragma once

#include <sys/types.h>

#include <map>

#include "local/executors/node_usage.hpp"

namespace fedsched {

/// Reads from /proc what each run's session of processes uses. The kernel counts network traffic only for the
/// whole machine, so the runs get equal parts of it.
class HostMeter {
 public:
  explicit HostMeter(const Cluster& cluster) : usage_(cluster) {}

  /// `nodes` is by session, which has its supervisor's id.
  void measure(Time now, const std::map<pid_t, NodeId>& nodes, Monitor& monitor);

 private:
  NodeUsage usage_;
  /// As of the last call: by session, and the machine's, in the units of NodeUsage times seconds.
  Time time_ = 0;
  std::map<pid_t, Usage> totals_;
  Usage machine_{};
};

}  // namespace fedsched
