#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "traces/text_reader.hpp"

namespace fedsched {

using Cells = std::vector<std::string_view>;

/// Splits a text into rows of cells (RFC 4180). Spaces around cells are dropped and rows of empty cells
/// skipped.
class CsvReader {
 public:
  /// `text` must outlive it.
  explicit CsvReader(TextReader& text) : text_(text) {}

  /// False at the end. Throws InputError for a quote that is not closed.
  bool next();
  /// Valid until the next row.
  [[nodiscard]] const Cells& cells() const { return cells_; }
  /// The line on which the row begins.
  [[nodiscard]] std::int64_t line() const { return line_; }
  [[nodiscard]] InputError error(std::string_view message) const { return {text_.name(), line_, message}; }

 private:
  void split_quoted(std::string_view text);
  /// Reads a cell from after its opening quote, and returns the text after its closing one.
  std::string_view read_quoted(std::string_view text, std::string& cell);

  TextReader& text_;
  std::int64_t line_ = 0;
  Cells cells_;
  std::vector<std::string> unquoted_;
};

/// The first rows of a text, split at every comma and without quotes: enough to recognise a format.
std::vector<Cells> sample_rows(std::string_view text);

/// Whether the first row of a table of numbers is a header: it has no number.
bool is_header(const Cells& cells);

/// A cell as CSV: in quotes if it needs them.
std::string csv_cell(std::string_view text);

}  // namespace fedsched
