#pragma once

#include <string>
#include <vector>

#include "common/parse/dates.hpp"

namespace fedsched {

/// SubmitTimes collects a table's points in time, which are either all offsets such as 90s or all dates.
/// Whether 01/02/2024 is in January may show only in a later row, so the times are known only after the last
/// cell.
class SubmitTimes {
 public:
  /// `order` is the user's `--dates`, if given.
  explicit SubmitTimes(std::optional<DateOrder> order);

  /// Adds a cell and returns its index, from 0. An empty cell means 0 or, among times since 1970, the
  /// earliest time. Throws InputError.
  std::size_t add(std::string_view cell);
  /// Returns the times by index. Dates count from the earliest, and a note says so. Throws InputError if the
  /// order of day, month and year is still ambiguous. `as_days` is the value of --columns that would read
  /// these columns as days.
  std::vector<Time> finish(std::string_view as_days, std::vector<std::string>& notes) const;

 private:
  /// An Interpretation is the cells as one DateOrder reads them.
  struct Interpretation {
    DateOrder order;
    /// kNever for an empty cell.
    std::vector<Time> times;
  };

  void add_date(std::string_view cell);
  /// Returns the times of the one interpretation that makes sense.
  [[nodiscard]] const std::vector<Time>& resolve() const;

  bool is_order_given_;
  /// The interpretations that have suited every cell so far.
  std::vector<Interpretation> interpretations_;
  /// The first offset, date and ambiguous date that were seen, for error messages.
  std::string span_;
  std::string date_;
  std::string ambiguous_date_;
};

}  // namespace fedsched
