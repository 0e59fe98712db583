// The Standard Workload Format of the Parallel Workloads Archive (Feitelson, Tsafrir and Krakov, JPDC 2014).
#pragma once

#include <string_view>

#include "traces/text/text_reader.hpp"
#include "traces/workload.hpp"

namespace fedsched {

/// From the start of a text.
bool recognise_swf(std::string_view text);

/// Each job is a gang with an instance of one core for each processor. Throws InputError.
Workload read_swf(TextReader& text);

}  // namespace fedsched
