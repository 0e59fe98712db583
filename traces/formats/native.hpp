// These functions read and write fedsched's own workload CSV, which has a row for each task.
#pragma once

#include <filesystem>

#include "traces/selection.hpp"
#include "traces/text/text_reader.hpp"
#include "traces/workload.hpp"

namespace fedsched {

/// Skips no row: any fault is an InputError with the file, the line, the value and the fix.
Workload read_native(TextReader& text, const Selection& how = {});

/// Writes a file that `read_native` reads back to the same jobs, whole or not at all.
void write_native(const Workload& workload, const std::filesystem::path& path);

}  // namespace fedsched
