#pragma once

#include <map>

#include "common/base/files.hpp"
#include "experiments/replay/case.hpp"
#include "experiments/replay/replay_log.hpp"

namespace fedsched {

/// Streams a replay's log into Chrome's trace format, which Perfetto opens. A cluster is a process, and
/// instances that start together on a node are one slice. Slices must not overlap on a thread, so a node has
/// several.
class TimelineWriter {
 public:
  /// Both must outlive it.
  TimelineWriter(const Case& input, PendingFile& file);

  void add(const ReplayLog& log);
  /// Call it once the log has ended.
  void finish() { file_.write("\n]}\n"); }

 private:
  /// The thread for a run. If that is new, it appends the event that names it.
  std::int64_t lane_for(const Run& run, std::string& text);

  const Workload& workload_;
  PendingFile& file_;
  std::vector<std::vector<std::string>> node_names_;
  /// For each node, its threads by when they are free.
  std::map<std::pair<ClusterId, NodeId>, std::multimap<Time, std::int64_t>> lanes_;
  std::int64_t threads_ = 0;
};

}  // namespace fedsched
