// These functions lay out a comparison's inputs and results as text tables, for the terminal and the HTML
// report.
#pragma once

#include <string>
#include <vector>

#include "common/base/text_table.hpp"
#include "experiments/compare/aggregates.hpp"

namespace fedsched {

/// Returns a row for each policy over those cases, or over all, from the best policy to the worst. The best
/// value of each figure has a mark.
Table aggregates_table(const Comparison& comparison, const std::vector<std::size_t>& cases = {});

/// The case's name, with its federation's if several are compared.
std::string title_of(const Case& input);

/// The jobs that could run nowhere, under the title of each input that has any.
std::vector<std::pair<std::string, const std::vector<Unschedulable>*>> unschedulable_jobs(
    const Comparison& comparison);

/// What was replayed and what was left out, as a label and a text on each row. It has no header.
Table input_table(const Case& input);

/// The largest queues under each policy, as means over the seeds. Empty unless there is one case, and it has
/// queues.
Table queues_table(const Comparison& comparison);

/// Whose jobs each policy stopped for whose, by queue, on the first seed. Empty unless there is one case, and
/// something was preempted.
Table preemptions_table(const Comparison& comparison);

}  // namespace fedsched
