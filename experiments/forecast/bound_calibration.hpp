#pragma once

#include <deque>
#include <map>

#include "global/prediction/snapshot.hpp"

namespace fedsched {

/// A BoundCalibration turns the longest wait among a job's futures into a bound that holds nine times in ten.
/// A few futures seldom hold the worst tenth, and they know nothing of new habits or bursts to come. So it
/// learns by what factor earlier bounds would have had to grow, as in conformal prediction.
class BoundCalibration {
 public:
  /// Scores the earlier forecasts by the starts that have happened since.
  void update(const Snapshot& snapshot);
  /// Returns the bound for a job that starts by `latest` in every future, and remembers its first.
  Time bound_for(JobId job, Time latest);

 private:
  struct OpenForecast {
    Time made = 0;
    /// The wait that was foreseen, and what is added to any wait before two are compared. Both are seconds.
    double wait = 0;
    double padding = 0;

    [[nodiscard]] double score(Time start) const {
      return (to_seconds(start - made) + padding) / (wait + padding);
    }
  };

  std::map<JobId, OpenForecast> open_;
  /// Of the latest forecasts whose jobs have started, oldest first.
  std::deque<double> scores_;
  // As of the last update:
  Time now_ = 0;
  double padding_ = 0;
  double margin_ = 1;
};

}  // namespace fedsched
