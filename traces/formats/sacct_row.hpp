#pragma once

#include <initializer_list>

#include "traces/text/header.hpp"

namespace fedsched {

/// The present row of sacct's output, by the names of its columns in lower case.
class SacctRow {
 public:
  using Names = std::initializer_list<std::string_view>;

  /// Reads the header. `csv` must outlive it.
  explicit SacctRow(CsvReader& csv);

  /// Moves to the next row; false at the end. Throws InputError if its cells do not suit the header.
  bool next();

  /// Whether there is one of these columns.
  [[nodiscard]] bool has(Names names) const;
  /// The first of these cells that is known; empty if none is.
  [[nodiscard]] std::string_view text(Names names) const;

 private:
  /// How many bars the free text in this column has, of the `spare` ones that the row has too many.
  [[nodiscard]] std::size_t bars_in(std::size_t position, std::size_t shift, std::size_t spare) const;

  CsvReader& csv_;
  Header table_;
  /// By position: the column's name, or nothing if it is of no use.
  std::vector<std::string_view> names_;
  /// By position.
  Cells cells_;
};

}  // namespace fedsched
