#pragma once

#include <map>

#include "common/base/files.hpp"
#include "experiments/replay/case.hpp"
#include "experiments/replay/replay_log.hpp"

namespace fedsched {

/// A TimelineWriter streams a replay's log into Chrome's trace format, which Perfetto opens. A cluster is a
/// process, and instances that start together on a node are one slice. Slices must not overlap on a thread,
/// so a node has several threads.
class TimelineWriter {
 public:
  /// Both arguments must outlive the writer.
  TimelineWriter(const Case& input, PendingFile& file);

  void add(const ReplayLog& log);
  /// Call it once the log has ended.
  void finish() { file_.write("\n]}\n"); }

 private:
  /// Returns the thread for a run. For a new thread, it appends the event that names the thread to `text`.
  std::int64_t lane_for(const Run& run, std::string& text);

  const Workload& workload_;
  PendingFile& file_;
  std::vector<std::vector<std::string>> node_names_;
  /// For each node, its threads by when they are free.
  std::map<std::pair<ClusterId, NodeId>, std::multimap<Time, std::int64_t>> lanes_;
  std::int64_t threads_ = 0;
};

}  // namespace fedsched
