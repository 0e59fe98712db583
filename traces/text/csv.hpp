// These are the tools for reading and writing CSV, including the dialects that spreadsheets and data frames
// save.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "traces/text/decimal_marks.hpp"
#include "traces/text/text_reader.hpp"

namespace fedsched {

using Cells = std::vector<std::string_view>;

/// A CsvReader splits a text into rows of cells (RFC 4180). The separator is a comma, a semicolon, a tab or a
/// bar, whichever the first rows agree on. Spaces around cells are dropped and rows of empty cells skipped,
/// as are the numbers that a data frame gives to unnamed columns and their rows.
class CsvReader {
 public:
  static constexpr std::size_t kMostCells = 20'000;

  /// `text` must outlive the reader.
  explicit CsvReader(TextReader& text);

  /// From the next row on, rewrites this column's numbers with a decimal point and no thousands separators.
  /// Errors call the column `name`.
  void expect_numbers(std::size_t position, std::string name);
  [[nodiscard]] char separator() const { return separator_; }
  /// Treats quotes as ordinary characters, for the output of a program that does not quote.
  void ignore_quotes() { has_quotes_ = false; }

  /// Moves to the next row; false at the end. Throws InputError for a quote that is not closed.
  bool next();
  /// Valid until the next row.
  [[nodiscard]] const Cells& cells() const { return cells_; }
  /// The text's first rows, as `sample_rows` gives them.
  [[nodiscard]] std::vector<Cells> sample() const;
  [[nodiscard]] const std::string& file() const { return text_.name(); }
  /// The line on which the row begins.
  [[nodiscard]] std::int64_t line() const { return line_; }
  [[nodiscard]] InputError error(std::string_view message) const { return {text_.name(), line_, message}; }

 private:
  void make_numbers_plain();
  void split_quoted(std::string_view text);
  /// Reads a cell from after its opening quote, and returns the text after its closing one.
  std::string_view read_quoted(std::string_view text, std::string& cell);

  TextReader& text_;
  char separator_;
  bool has_quotes_ = true;
  /// How many cells are dropped from the start of each row.
  std::size_t margin_ = 0;
  /// The first rows, as evidence of how numbers are written.
  std::string sample_;
  DecimalMarks marks_;
  struct NumberColumn {
    std::size_t position;
    std::string name;
    std::string plain;
  };
  std::vector<NumberColumn> numbers_;
  std::int64_t line_ = 0;
  Cells cells_;
  std::vector<std::string> unquoted_;
};

/// The first rows of a text, split at every separator and without quotes: enough to recognise a format.
std::vector<Cells> sample_rows(std::string_view text);

/// Whether the row has `width` cells, and only empty cells after those.
inline bool has_width(const Cells& cells, std::size_t width) {
  return cells.size() >= width && std::all_of(cells.begin() + static_cast<std::ptrdiff_t>(width), cells.end(),
                                              std::mem_fn(&std::string_view::empty));
}

/// Whether the first row of a table of numbers is a header: it has no number.
bool is_header(const Cells& cells);

/// Writes a cell as CSV, in quotes if it needs them.
std::string csv_cell(std::string_view text);
/// Whether a spreadsheet could take the text, or a part that it splits off, for a formula.
bool looks_like_formula(std::string_view text);
/// Like `csv_cell`, with an apostrophe before anything that a spreadsheet could take for a formula.
std::string spreadsheet_cell(std::string_view text);

}  // namespace fedsched
