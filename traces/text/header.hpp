// A Header finds a CSV table's columns by name, so that readers accept them in any order, under other names
// and with units.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "traces/text/csv.hpp"

namespace fedsched {

/// Maps fedsched's column names to what a file calls them: HEADING, or HEADING:UNIT.
using ColumnNames = std::map<std::string, std::string>;

/// In a heading, letter case does not count, a space or a hyphen is an underscore, and a unit for the
/// column's bare numbers may follow, as in "Memory (GB)". Every `column` argument is a position in `known`.
class Header {
 public:
  /// Moves the reader to the header: the first row with two known names, or else the first row. Throws
  /// InputError for an empty file, if a known column appears twice, or if a renamed one is missing.
  Header(CsvReader& csv, std::vector<std::string_view> known, const ColumnNames& renamed = {});

  /// See `CsvReader::expect_numbers`.
  void expect_numbers(std::size_t column);
  /// From now on, the file counts as lacking this column.
  void ignore(std::size_t column) { positions_[column].reset(); }
  [[nodiscard]] std::size_t width() const { return headings_.size(); }
  [[nodiscard]] std::optional<std::size_t> position(std::size_t column) const { return positions_[column]; }

  /// Whether the file has this column.
  [[nodiscard]] bool has(std::size_t column) const { return positions_[column].has_value(); }
  [[nodiscard]] std::string_view name(std::size_t column) const { return known_[column]; }
  /// The column's heading in the file, in lower case; empty if there is no such column.
  [[nodiscard]] std::string_view heading_of(std::size_t column) const {
    const std::optional<std::size_t>& position = positions_[column];
    return position ? headings_[*position] : std::string_view();
  }
  [[nodiscard]] const std::vector<std::string>& unknown() const { return unknown_; }
  /// Returns a missing column whose first word appears in `heading`, as "memory" does in "Memory GB".
  [[nodiscard]] std::optional<std::string> absent_like(std::string_view heading) const;

  /// Throws InputError unless the present row has one cell for each column.
  void check_width() const;
  /// The column's cell in the present row; empty if there is no such column.
  [[nodiscard]] std::string_view cell(std::size_t column) const {
    const std::optional<std::size_t>& position = positions_[column];
    return position ? csv_.cells()[*position] : std::string_view();
  }
  /// Returns `parser(cell)`, and adds the file, the line and the column to the parser's InputError.
  template <class Parser>
  auto read(std::size_t column, const Parser& parser) const {
    try {
      return units_[column].empty() ? parser(cell(column)) : parser(with_unit(column));
    } catch (const InputError& problem) {
      throw csv_.error(std::string(name(column)) + " " + problem.what());
    }
  }
  template <class Parser, class Value>
  auto read(std::size_t column, const Parser& parser, const Value& if_empty) const -> decltype(parser("")) {
    if (cell(column).empty()) return if_empty;
    return read(column, parser);
  }

 private:
  /// The column that a heading names, if any, and its unit.
  [[nodiscard]] std::pair<std::size_t, std::string> identify(std::string_view heading,
                                                             const ColumnNames& renamed) const;
  [[nodiscard]] std::string with_unit(std::size_t column) const;

  CsvReader& csv_;
  std::vector<std::string_view> known_;
  /// The file's headings by position, in lower case.
  std::vector<std::string> headings_;
  std::vector<std::string> units_;
  std::vector<std::optional<std::size_t>> positions_;
  std::vector<std::string> unknown_;
};

/// Whether one of the rows names all these columns.
bool has_columns(const std::vector<Cells>& sample, const std::vector<std::string_view>& names);

/// An ExpectedHeading is a word that people use in the heading of one column of a table whose order is fixed.
struct ExpectedHeading {
  std::size_t position;
  std::string_view word;
};
/// Detects reordered columns: throws InputError if the present row, a header, has one of the words in another
/// column and not in its own.
void check_order(const CsvReader& csv, std::span<const ExpectedHeading> headings);

}  // namespace fedsched
