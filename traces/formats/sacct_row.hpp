#pragma once

#include <initializer_list>

#include "traces/text/header.hpp"

namespace fedsched {

/// A SacctRow steps through sacct's output, and finds the present row's cells by their columns' lower-case
/// names. sacct does not escape the bars in free text such as job names, so it also works out which bars
/// separate cells.
class SacctRow {
 public:
  using Names = std::initializer_list<std::string_view>;

  /// Reads the header. `csv` must outlive this object.
  explicit SacctRow(CsvReader& csv);

  /// Moves to the next row; false at the end. Throws InputError if its cells do not suit the header.
  bool next();

  /// Whether there is one of these columns.
  [[nodiscard]] bool has(Names names) const;
  /// Returns the first of these columns' cells that has a value (not "Unknown" or the like); empty if none
  /// has.
  [[nodiscard]] std::string_view text(Names names) const;

 private:
  /// The row has `spare` bars too many. Returns how many of those belong to the free text in this column.
  [[nodiscard]] std::size_t bars_in(std::size_t position, std::size_t shift, std::size_t spare) const;

  CsvReader& csv_;
  Header table_;
  /// By position: the column's name, or empty for a column that is not used.
  std::vector<std::string_view> names_;
  /// The present row's cells, by position.
  Cells cells_;
};

}  // namespace fedsched
