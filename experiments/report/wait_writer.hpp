#pragma once

#include "common/base/files.hpp"
#include "experiments/replay/replay_log.hpp"
#include "traces/workload.hpp"

namespace fedsched {

/// Writes waiting.csv: why each job waited at the moments that were asked for.
class WaitWriter {
 public:
  /// Both must outlive it.
  WaitWriter(const Workload& workload, PendingFile& file);
  void add(const ReplayLog& log);

 private:
  const Workload& workload_;
  PendingFile& file_;
};

}  // namespace fedsched
