// These functions lay out a comparison's inputs and results as text tables, for the terminal and the HTML
// report.
#pragma once

#include <string>
#include <vector>

#include "common/base/text_table.hpp"
#include "experiments/compare/aggregates.hpp"

namespace fedsched {

/// Returns a row for each policy, formatted for people.
Table aggregates_table(const Comparison& comparison, const std::vector<Aggregate>& aggregates);

/// What was replayed and what was left out, as a label and a text on each row. It has no header.
Table input_table(const Case& input);

/// Each policy's queues, on the first seed. Empty unless there is one case, and it has queues.
Table queues_table(const Comparison& comparison);

/// Whose jobs each policy stopped for whose, by queue, on the first seed. Empty unless there is one case, and
/// something was preempted.
Table preemptions_table(const Comparison& comparison);

}  // namespace fedsched
