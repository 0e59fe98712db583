#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace fedsched {

/// DecimalMarks works out from a table's own cells whether it writes 1.5 or 1,5, and rewrites its numbers
/// with a decimal point.
class DecimalMarks {
 public:
  /// A comma-separated table has decimal points. A table with semicolons is assumed to have decimal commas,
  /// and one with tabs decimal points, but the other mark is then never read as a thousands separator without
  /// evidence.
  explicit DecimalMarks(char separator) : separator_(separator) {}

  /// Takes a cell as evidence, if it is a number that can be read only one way.
  void learn(std::string_view cell);
  /// Returns the cell with a decimal point and without thousands separators; nothing if it needs no change.
  /// Throws InputError for an ambiguous cell such as 1,234, and for a cell that shows an earlier guess to be
  /// wrong.
  std::optional<std::string> plain(std::string_view cell);

 private:
  /// Chooses between the two readings of a number that has one mark, followed by three digits.
  std::string choose(std::string_view cell, const std::string& digits, const std::string& as_point,
                     const std::string& as_comma);

  char separator_;
  /// The first cell whose reading was guessed from the separator alone.
  std::string guess_;
  bool has_points_ = false;
  bool has_commas_ = false;
};

}  // namespace fedsched
