#pragma once

#include "common/base/files.hpp"
#include "experiments/replay/case.hpp"
#include "experiments/replay/replay_log.hpp"

namespace fedsched {

/// A ForecastWriter streams a replay's log into `forecasts.csv`: when each job was expected to start, as of
/// its submission.
class ForecastWriter {
 public:
  /// Both arguments must outlive the writer.
  ForecastWriter(const Case& input, PendingFile& file);
  void add(const ReplayLog& log);

 private:
  const Case& input_;
  PendingFile& file_;
};

}  // namespace fedsched
