#include "global/prediction/prediction.hpp"

#include <algorithm>

namespace fedsched {

bool Prediction::differs_from(const Prediction& other) const {
  constexpr double kFactor = 1.3;
  const auto are_near = [](Time a, Time b) {
    return to_seconds(std::max(a, b)) <= kFactor * to_seconds(std::min(a, b));
  };
  return !std::ranges::equal(expected, other.expected, are_near);
}

Prediction predict_job(Time now, const Job& job, RunTimes source, const RunTimePredictor& predictor) {
  Prediction prediction;
  if (source == RunTimes::kEstimated) return prediction;
  prediction.expected.reserve(job.tasks.size());
  Time longest = 0;
  for (const Task& task : job.tasks) {
    const TaskTraits traits = traits_of(job, task);
    if (source == RunTimes::kLastTwo) {
      prediction.expected.push_back(
          std::min(predictor.mean_of_last_two(traits).value_or(kNever), task.estimate));
      continue;
    }
    const auto [mean, sigma] = predictor.moments(now, traits);
    prediction.expected.push_back(mean);
    if (mean > longest) prediction.sigma = sigma;
    longest = std::max(longest, mean);
  }
  return prediction;
}

}  // namespace fedsched
