#pragma once

#include <string>
#include <vector>

#include "experiments/compare/aggregates.hpp"

namespace fedsched {

/// Rows of cells, the header first.
using Table = std::vector<std::vector<std::string>>;

/// A row for each policy, in words for people.
Table aggregates_table(const Comparison& comparison, const std::vector<Aggregate>& aggregates);

/// What was replayed and what was left out, as a label and a text on each row. It has no header.
Table input_table(const Case& input);

/// For a terminal: the first `text_columns` aligned left, and the others right.
std::string align(const Table& table, std::size_t text_columns = 1);

/// Each policy's queues, on the first seed. Empty unless there is one case, and it has queues.
Table queues_table(const Comparison& comparison);

}  // namespace fedsched
