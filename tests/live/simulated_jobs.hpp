// These functions turn a replay's case into the jobs that the fault simulation submits.
#pragma once

#include "common/base/random.hpp"
#include "common/parse/job_spec.hpp"
#include "experiments/replay/case.hpp"

namespace fedsched {

inline constexpr std::int32_t kFillerPriority = -2;

/// Adds long jobs of the lowest priority that fill the nodes, so that others must preempt them.
void add_fillers(Case& input, Random& random);

/// Makes the job small and short. If it `competes`, more of its tasks are long, and some may fail.
JobSpec simulated_job(const TraceJob& entry, bool competes, Random& random);

}  // namespace fedsched
