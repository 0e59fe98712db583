#pragma once

#include <optional>
#include <variant>

#include "common/model/task.hpp"
#include "common/parse/dates.hpp"
#include "traces/formats/sacct_row.hpp"

namespace fedsched {

/// A SacctRecord is what one row of sacct's output says of an allocation that has ended. Times count from
/// 1970.
struct SacctRecord {
  /// A gang with an instance for each node, which is submitted when the job became eligible to run.
  Task task;
  Time submit = 0;
  /// Nothing if the row does not tell.
  std::optional<Time> start;
  Time duration = 0;
  /// Whether the end was before the start, and the clocks are taken to have gone back an hour between them.
  bool spans_clock_change = false;
};

/// Returns the record, or else why the row gives none. Throws InputError.
std::variant<SacctRecord, const char*> read_sacct_record(const SacctRow& row, std::optional<DateOrder> order);

}  // namespace fedsched
