// This is the reader of the batch_instance tables of Alibaba's 2017 and 2018 traces, which have a row for
// each try of each instance. It supplies the real run times for `--run-times`.
#pragma once

#include "traces/formats/alibaba/tasks.hpp"

namespace fedsched {

bool recognise_alibaba_instances(const std::vector<Cells>& sample);

/// Gives each task the mean run time of its successful instances, which preserves its total work. A task
/// without any keeps its span from the task table. The file is read once, and memory grows with the workload,
/// not the file. Throws InputError.
void apply_run_times(TextReader& text, AlibabaYear year, Workload& workload);

}  // namespace fedsched
