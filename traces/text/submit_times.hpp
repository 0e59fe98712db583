#pragma once

#include <string>
#include <vector>

#include "common/parse/dates.hpp"

namespace fedsched {

/// A table's points in time: all spans such as 90s, or all dates. Whether 01/02/2024 is in January may show
/// only in a later row, so the times come at the end.
class SubmitTimes {
 public:
  /// `order` is the user's word on such dates.
  explicit SubmitTimes(std::optional<DateOrder> order);

  /// Returns the cell's number, from 0. An empty cell is 0 or, among times since 1970, the earliest. Throws
  /// InputError.
  std::size_t add(std::string_view cell);
  /// By cell. Dates count from the earliest, which `notes` is told. Throws InputError if their order is open.
  /// `as_days` is the value of --columns that would read these columns as days.
  std::vector<Time> finish(std::string_view as_days, std::vector<std::string>& notes) const;

 private:
  /// The cells as one order reads them.
  struct Interpretation {
    DateOrder order;
    /// kNever for an empty cell.
    std::vector<Time> times;
  };

  void add_date(std::string_view cell);
  /// The one reading that makes sense.
  [[nodiscard]] const std::vector<Time>& resolve() const;

  bool is_order_given_;
  /// Those that have suited every cell so far.
  std::vector<Interpretation> interpretations_;
  /// The first cells of each kind.
  std::string span_;
  std::string date_;
  std::string ambiguous_date_;
};

}  // namespace fedsched
