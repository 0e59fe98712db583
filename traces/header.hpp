#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "traces/csv.hpp"

namespace fedsched {

/// Finds a row's cells by the names in its table's first row, in any letter case.
class Header {
 public:
  /// From the reader's present row. Throws InputError if one of `known` stands twice.
  Header(const CsvReader& csv, std::vector<std::string_view> known);

  /// Columns are positions in `known`.
  [[nodiscard]] bool has(std::size_t column) const { return positions_[column].has_value(); }
  [[nodiscard]] std::string_view name(std::size_t column) const { return known_[column]; }
  [[nodiscard]] const std::vector<std::string>& unknown() const { return unknown_; }

  /// Throws InputError unless the present row has one cell for each column.
  void check_width() const;
  /// Of the present row; empty if there is no such column.
  [[nodiscard]] std::string_view cell(std::size_t column) const {
    const std::optional<std::size_t>& position = positions_[column];
    return position ? csv_.cells()[*position] : std::string_view();
  }
  /// `parser(cell)`, with the place and the column added to its InputError.
  template <class Parser>
  auto read(std::size_t column, const Parser& parser) const {
    try {
      return parser(cell(column));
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
  const CsvReader& csv_;
  std::vector<std::string_view> known_;
  std::size_t width_;
  std::vector<std::optional<std::size_t>> positions_;
  std::vector<std::string> unknown_;
};

/// Whether the first of the rows names all these columns.
bool has_columns(const std::vector<Cells>& sample, const std::vector<std::string_view>& names);

}  // namespace fedsched
