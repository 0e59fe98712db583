#pragma once

#include <vector>

#include "common/scheduling/order.hpp"
#include "global/prediction/run_time_predictor.hpp"

namespace fedsched {

/// A Prediction is what a policy is told of a job's run times, besides its estimates.
struct Prediction {
  /// For each task, how long it is expected to run; empty if the estimates stand.
  std::vector<Time> expected = {};
  /// How unsure that is for its longest task: the standard deviation of the run time's logarithm.
  double sigma = 0;

  /// Whether the two differ by enough to rank the job anew.
  [[nodiscard]] bool differs_from(const Prediction& other) const;
};

Prediction predict_job(Time now, const Job& job, RunTimes source, const RunTimePredictor& predictor);

}  // namespace fedsched
