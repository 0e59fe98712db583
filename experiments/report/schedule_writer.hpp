#pragma once

#include <string>
#include <vector>

#include "common/files.hpp"
#include "experiments/case.hpp"
#include "experiments/replay/log.hpp"

namespace fedsched {

/// Streams a replay's log into `schedule.csv`: a row for each instance, in the order in which they started.
class ScheduleWriter {
 public:
  /// Both must outlive it.
  ScheduleWriter(const Case& input, PendingFile& file);

  void add(const ReplayLog& log);
  /// Writes what is still buffered. Call it once the log has ended.
  void flush();

 private:
  void add(const Run& run);

  const Workload& workload_;
  PendingFile& file_;
  /// ",cluster,node," by cluster and node.
  std::vector<std::vector<std::string>> places_;
  std::string text_;

  // The parts of a row before and after the instance's number, which neighbouring runs mostly share.
  Run previous_;
  std::string names_;
  std::string times_;
  std::string tail_;
};

}  // namespace fedsched
