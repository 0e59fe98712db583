#include "traces/text/decimal_marks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/text.hpp"

namespace fedsched {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

/// A number's digits and marks, and the unit or exponent after them.
struct Written {
  std::string digits;
  std::string rest;
};

Written take_apart(std::string_view cell) {
  std::string text = with_plain_spaces(cell);
  // The apostrophes of Swiss thousands.
  for (const std::string_view mark : {"\xE2\x80\x99", "'"}) {
    for (std::size_t at = text.find(mark); at != kNowhere; at = text.find(mark, at))
      text.replace(at, mark.size(), 1, ' ');
  }
  text = std::string(trim(text));
  const std::size_t end =
      trim(std::string_view(text).substr(0, text.find_first_not_of("0123456789., "))).size();
  return {text.substr(0, end), text.substr(end)};
}

/// Reads the digits with `mark` as the decimal mark. Returns nothing if the other marks do not then separate
/// thousands.
std::optional<std::string> reading(std::string_view digits, char mark) {
  const std::size_t point = std::min(digits.find(mark), digits.size());
  const std::string_view fraction = digits.substr(std::min(point + 1, digits.size()));
  const std::string_view whole = digits.substr(0, point);
  if (fraction.find_first_of("., ") != kNowhere) return std::nullopt;
  const bool grouped = whole.find_first_of("., ") != kNowhere;
  if (grouped && (whole.size() % 4 == 0 || whole.front() == '0')) return std::nullopt;
  std::string text;
  for (std::size_t i = 0; i < whole.size(); ++i) {
    const bool is_digit = whole[i] >= '0';
    if (grouped && is_digit == ((whole.size() - i) % 4 == 0)) return std::nullopt;
    if (is_digit) text += whole[i];
  }
  return point < digits.size() ? fmt::format("{}.{}", text, fraction) : text;
}

}  // namespace

void DecimalMarks::learn(std::string_view cell) {
  const std::string digits = take_apart(cell).digits;
  const bool as_point = reading(digits, '.').has_value();
  const bool as_comma = reading(digits, ',').has_value();
  has_points_ |= as_point && !as_comma;
  has_commas_ |= as_comma && !as_point;
}

std::optional<std::string> DecimalMarks::plain(std::string_view cell) {
  if (cell.find_first_of(separator_ == ',' ? ", '\xC2\xE2" : "., '\xC2\xE2") == kNowhere) return std::nullopt;
  const auto [digits, rest] = take_apart(cell);
  const std::optional<std::string> as_point = reading(digits, '.');
  const std::optional<std::string> as_comma = reading(digits, ',');
  if (!as_point && !as_comma) return std::nullopt;
  if (as_point && as_comma)
    return (as_point == as_comma ? *as_point : choose(cell, digits, *as_point, *as_comma)) + rest;
  if (!guess_.empty() && as_comma.has_value() != (separator_ == ';'))
    throw InputError(
        fmt::format("{} has another decimal mark than the earlier {} was read with; write numbers without "
                    "marks for thousands",
                    quote(cell), quote(guess_)));
  return as_point.value_or(as_comma.value_or("")) + rest;
}

std::string DecimalMarks::choose(std::string_view cell, const std::string& digits,
                                 const std::string& as_point, const std::string& as_comma) {
  const bool has_comma = digits.find(',') != kNowhere;
  if (separator_ == ',' && !has_comma) return as_point;
  if (has_points_ != has_commas_) return has_points_ ? as_point : as_comma;
  if (has_points_ || has_comma != (separator_ == ';')) {
    throw InputError(
        fmt::format("{} could mean {} or {}; write {} for the whole number, or {}0 for the fraction",
                    quote(cell), as_point, as_comma, has_comma ? as_point : as_comma, digits));
  }
  if (guess_.empty()) guess_ = cell;
  return has_comma ? as_comma : as_point;
}

}  // namespace fedsched
