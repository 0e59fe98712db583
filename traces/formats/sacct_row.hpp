#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "traces/text/header.hpp"

namespace fedsched {

/// A SacctRow steps through sacct's output, and finds the present row's cells by their columns' lower-case
/// names. sacct escapes neither the bars nor the line breaks in free text such as a job's script, so it also
/// works out where cells and rows end.
class SacctRow {
 public:
  using Names = std::initializer_list<std::string_view>;

  /// Reads the header. `csv` must outlive this object.
  SacctRow(CsvReader& csv, const ColumnNames& renamed);

  /// Moves to the next row; false at the end. Throws InputError if its cells do not suit the header.
  bool next();
  /// Whether there is one of these columns.
  [[nodiscard]] bool has(Names names) const;
  /// Returns the first of these columns' cells that has a value (not "Unknown" or the like); empty if none
  /// has.
  [[nodiscard]] std::string_view text(Names names) const;
  [[nodiscard]] InputError error(std::string_view message) const { return {csv_.file(), line_, message}; }

 private:
  /// Whether the pieces so far could hold the columns after the last free text, of which there must be one.
  [[nodiscard]] bool ends_like_a_row() const;
  /// Whether the reader's line goes on with free text at which the row's last line broke off.
  [[nodiscard]] bool continues_row() const;
  /// The row has `spare` bars too many. Returns how many of those belong to the free text in this column.
  [[nodiscard]] std::size_t bars_in(std::size_t position, std::size_t shift, std::size_t spare) const;

  CsvReader& csv_;
  /// By position: the column's name, or empty for a column that is not used.
  std::vector<std::string_view> names_;
  /// The position of the first column of free text, or else the number of columns.
  std::size_t first_free_text_ = 0;
  /// Whether the reader is at a line that no row has yet; nothing until the first row is asked for.
  std::optional<bool> has_line_;

  // The present row: where it begins, its text between any bars, and its cells by position.
  std::int64_t line_ = 0;
  std::vector<std::string> pieces_;
  Cells cells_;
};

}  // namespace fedsched
