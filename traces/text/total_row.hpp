#pragma once

#include <span>
#include <string>

#include "traces/workload.hpp"

namespace fedsched {

/// A spreadsheet's first row, or one of its last, may add up the others. That is an InputError if its name
/// says so, and otherwise a note. The jobs must still be in the file's order, and `lines` has each one's.
void check_for_total(Workload& workload, std::span<const std::int64_t> lines, const std::string& file);

}  // namespace fedsched
