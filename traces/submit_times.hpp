#pragma once

#include <array>
#include <string>
#include <vector>

#include "common/dates.hpp"

namespace fedsched {

/// A column of submit times: all spans such as 90s, or all dates. Whether 01/02/2024 is in January may show
/// only in a later row, so the times come at the end.
class SubmitTimes {
 public:
  /// `order` is the user's word on such dates.
  explicit SubmitTimes(std::optional<DateOrder> order) : order_(order) {}

  /// Returns the row's number, from 0. An empty cell is the earliest time. Throws InputError.
  std::size_t add(std::string_view cell);
  /// By row. Dates count from the earliest, which `notes` is told. Throws InputError if their order is open.
  std::vector<Time> finish(std::vector<std::string>& notes) const;

 private:
  /// By DateOrder; kNever where that gives no date.
  std::array<Time, 2> read_date(std::string_view cell);

  std::optional<DateOrder> order_;
  /// By DateOrder and row.
  std::array<std::vector<Time>, 2> readings_;
  /// The first cells of each kind.
  std::string span_;
  std::string date_;
  std::string open_date_;
};

}  // namespace fedsched
