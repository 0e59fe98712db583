// These functions say why a job waits and when it will start. They block, so the daemon's loop thread must
// not call them.
#pragma once

#include "global/api/context.hpp"

namespace fedsched {

StartForecast forecast_start(const ApiContext& context, const JobRecord& job);

/// Asks the job's clusters if the global agent does not know. The job must exist. Throws Rejection if a
/// cluster is silent.
Explanation explanation_of(const ApiContext& context, JobId id, bool with_forecast);

}  // namespace fedsched
