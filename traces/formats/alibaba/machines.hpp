// This is the reader of the machine tables of Alibaba's traces: server_event.csv (2017) and machine_meta.csv
// (2018).
#pragma once

#include <optional>
#include <vector>

#include "traces/formats/alibaba/tasks.hpp"

namespace fedsched {

std::optional<AlibabaYear> recognise_alibaba_machines(const std::vector<Cells>& sample);

/// Each machine's capacity at its first appearance, in the order of the machines' numbers. Later events are
/// ignored: the tables record faults but no recoveries. A malformed row is an InputError.
std::vector<Resources> read_alibaba_machines(TextReader& text, AlibabaYear year);

}  // namespace fedsched
