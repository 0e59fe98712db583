// This reads the log of Microsoft's Philly GPU cluster (Jeon et al., USENIX ATC 2019), as a table with the
// columns timestamp, duration, num_gpus, gpu_time and cluster.
#pragma once

#include "traces/text/csv.hpp"
#include "traces/workload.hpp"

namespace fedsched {

bool recognise_philly(const std::vector<Cells>& sample);

/// Each row becomes a gang with an instance for each 8 GPUs, in the queue of its virtual cluster. Throws
/// InputError.
Workload read_philly(TextReader& text);

}  // namespace fedsched
