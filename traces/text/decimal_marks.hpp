#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace fedsched {

/// Whether a table writes 1.5 or 1,5, as far as its own cells tell.
class DecimalMarks {
 public:
  /// A table that is separated by commas has decimal points. One with semicolons is taken to have decimal
  /// commas and one with tabs points, but the other mark is then never taken for thousands without evidence.
  explicit DecimalMarks(char separator) : separator_(separator) {}

  /// Takes a cell as evidence, if it is a number that can be read only one way.
  void learn(std::string_view cell);
  /// The cell with a decimal point, and without marks for thousands. Nothing if it needs no change. Throws
  /// InputError for one like 1,234 whose meaning is open, and for one that shows an earlier guess to be
  /// wrong.
  std::optional<std::string> plain(std::string_view cell);

 private:
  /// Between the readings of a number with one mark, before three digits.
  std::string choose(std::string_view cell, const std::string& digits, const std::string& as_point,
                     const std::string& as_comma);

  char separator_;
  /// The first cell that was read by the separator alone.
  std::string guess_;
  bool has_points_ = false;
  bool has_commas_ = false;
};

}  // namespace fedsched
