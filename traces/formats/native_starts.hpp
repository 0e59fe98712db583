#pragma once

#include <optional>
#include <string>
#include <vector>

#include "traces/text/submit_times.hpp"
#include "traces/workload.hpp"

namespace fedsched {

/// RealStarts collects when the rows of a workload CSV were submitted, and really started and ended.
///
/// A file from before these columns existed may use their names for something else, and must still be read.
/// So a bad cell is no error: the workload then has no real starts, and says why.
class RealStarts {
 public:
  explicit RealStarts(std::optional<DateOrder> order) : times_(order) {}

  /// Adds the next row, which is a task of the job at that position. The last two cells may be empty.
  void add(std::size_t job, std::int64_t line, const std::string& submit, const std::string& started,
           const std::string& ended);
  /// Sets the jobs' `real_runs`, or the workload's `why_no_starts`. The jobs must have their durations.
  void finish(Workload& workload);

 private:
  struct Row {
    std::size_t job = 0;
    std::int64_t line = 0;
    bool has_start = false;
    bool has_end = false;
  };

  /// Three for each row.
  SubmitTimes times_;
  std::vector<Row> rows_;
  std::string problem_;
};

}  // namespace fedsched
