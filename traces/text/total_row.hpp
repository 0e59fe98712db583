#pragma once

#include <span>
#include <string>

#include "traces/workload.hpp"

namespace fedsched {

/// `check_for_total` looks for a spreadsheet's totals row, which would be replayed as a huge job: a first
/// row, or one of the last, that adds up the others. It throws InputError if the row's name says so, and
/// otherwise adds a note. The jobs must still be in the file's order, and `lines` has each job's line.
void check_for_total(Workload& workload, std::span<const std::int64_t> lines, const std::string& file);

}  // namespace fedsched
