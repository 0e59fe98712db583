#pragma once

#include <functional>
#include <span>

#include "common/model/job.hpp"

namespace fedsched {

struct Snapshot;

/// A StartForecast says when a job is likely to start, and by when it will with a probability of 90%. Either
/// is kNever if the job waits for something that has no known end, such as an outage.
struct StartForecast {
  JobId job = 0;
  Time likely = kNever;
  Time bound = kNever;

  friend bool operator==(const StartForecast&, const StartForecast&) = default;
};

/// A StartForecaster returns a forecast for each of these waiting jobs, in their order.
using StartForecaster = std::function<std::vector<StartForecast>(const Snapshot&, std::span<const JobId>)>;

}  // namespace fedsched
