// This is the reader of the Standard Workload Format of the Parallel Workloads Archive (Feitelson, Tsafrir
// and Krakov, JPDC 2014).
#pragma once

#include <string_view>

#include "traces/text/text_reader.hpp"
#include "traces/workload.hpp"

namespace fedsched {

/// `text` is the start of the file.
bool recognise_swf(std::string_view text);

/// Each job becomes a gang with a one-core instance for each processor. Throws InputError.
Workload read_swf(TextReader& text);

}  // namespace fedsched
