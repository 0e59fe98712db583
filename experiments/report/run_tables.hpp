#pragma once

// These functions lay out the details of one trial as text tables.

#include "common/base/text_table.hpp"
#include "experiments/replay/trial.hpp"

namespace fedsched {

/// The jobs that decided the makespan, and why each was late. The trial must have its history.
Table last_jobs_table(const Case& input, const Trial& trial);

Table clusters_table(const Case& input, const Trial& trial);

}  // namespace fedsched
