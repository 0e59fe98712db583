// These functions say why a job waits and when it will start. They block, so the daemon's loop thread must
// not call them.
#pragma once

#include "global/api/context.hpp"

namespace fedsched {

StartForecast forecast_start(const ApiContext& context, const JobRecord& job);

/// A forecast for each of these queued jobs, which may be a few seconds old.
std::map<JobId, StartForecast> recent_forecasts(const ApiContext& context, const std::vector<JobId>& ids);

/// Asks the job's clusters if the global agent does not know. Throws Rejection if there is no such job, or a
/// cluster is silent.
Explanation explanation_of(const ApiContext& context, JobId id, bool with_forecast);

}  // namespace fedsched
