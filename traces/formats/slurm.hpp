// What Slurm's `sacct --parsable2` prints.
#pragma once

#include "common/parse/dates.hpp"
#include "traces/text/csv.hpp"
#include "traces/workload.hpp"

namespace fedsched {

bool recognise_sacct(const std::vector<Cells>& sample);

/// A job that has ended becomes a gang with an instance for each node, and an array a job with a task for
/// each element. Steps are part of their job's allocation, and are skipped. Throws InputError.
Workload read_sacct(TextReader& text, std::optional<DateOrder> dates = std::nullopt);

}  // namespace fedsched
