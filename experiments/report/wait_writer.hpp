#pragma once

#include "common/base/files.hpp"
#include "experiments/replay/replay_log.hpp"
#include "traces/workload.hpp"

namespace fedsched {

/// A WaitWriter streams a replay's log into `waiting.csv`: why each job waited at the times that the user
/// asked about.
class WaitWriter {
 public:
  /// Both arguments must outlive the writer.
  WaitWriter(const Workload& workload, PendingFile& file);
  void add(const ReplayLog& log);

 private:
  const Workload& workload_;
  PendingFile& file_;
};

}  // namespace fedsched
