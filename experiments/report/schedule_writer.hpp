#pragma once

#include <string>
#include <vector>

#include "common/base/files.hpp"
#include "experiments/replay/case.hpp"
#include "experiments/replay/replay_log.hpp"
#include "traces/text/csv.hpp"

namespace fedsched {

/// A ScheduleWriter streams a replay's log into `schedule.csv`: a row for each instance, in the order of the
/// log.
class ScheduleWriter {
 public:
  using CellWriter = std::string (*)(std::string_view);

  /// `input` and `file` must outlive the writer. `cell` formats the names.
  ScheduleWriter(const Case& input, PendingFile& file, CellWriter cell = csv_cell);

  void add(const ReplayLog& log);
  /// Writes what is still buffered. Call it once the log has ended.
  void flush();

 private:
  void add(const Run& run);

  const Workload& workload_;
  PendingFile& file_;
  CellWriter cell_;
  /// ",cluster,node," by cluster and node.
  std::vector<std::vector<std::string>> places_;
  std::string text_;

  // The parts of a row before and after the instance's number, which neighbouring runs mostly share.
  Run previous_;
  std::string names_;
  std::string times_;
  std::string tail_;
};

/// Whether a spreadsheet could take one of the names for a formula: a job's or a task's, or a cluster's or a
/// node's.
bool has_formula_names(const Workload& workload);
bool has_formula_names(const Federation& federation);

}  // namespace fedsched
