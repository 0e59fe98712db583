// A job store that is older than the table of usage has its jobs counted in once, after its migration.
#pragma once

#include "global/daemon/job_store.hpp"

namespace fedsched {

/// Does nothing unless that is still to do. Such a store knows only each job's last attempt, and no prices.
void count_past_usage(Database& database, JobStore& store);

}  // namespace fedsched
