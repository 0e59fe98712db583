#pragma once

#include "experiments/replay/case.hpp"
#include "experiments/replay/replay_log.hpp"

namespace fedsched {

/// A ForecastAccuracy compares a replay's forecasts with the starts that followed.
class ForecastAccuracy {
 public:
  /// The case must outlive it.
  explicit ForecastAccuracy(const Case& input) : input_(input), starts_(input.workload.jobs.size(), kNever) {}

  void add(const ReplayLog& log);
  /// Returns a sentence on the jobs that had to wait.
  [[nodiscard]] std::string describe() const;

 private:
  const Case& input_;
  /// Each job's first, by id.
  std::vector<Time> starts_;
  std::vector<StartForecast> forecasts_;
};

}  // namespace fedsched
