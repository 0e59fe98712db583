// The batch_instance tables of Alibaba's 2017 and 2018 traces, which have a row for each try of each
// instance.
#pragma once

#include "traces/formats/alibaba/tasks.hpp"

namespace fedsched {

bool recognise_alibaba_instances(const std::vector<Cells>& sample);

/// Gives each task the mean run time of its instances that ended well, which keeps its work. A task without
/// any keeps its span. The file is read once, and memory follows the workload. Throws InputError.
void apply_run_times(TextReader& text, AlibabaYear year, Workload& workload);

}  // namespace fedsched
