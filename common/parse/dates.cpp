#include "common/parse/dates.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {
namespace {

/// A DateScanner consumes a text from its front, piece by piece.
class DateScanner {
 public:
  explicit DateScanner(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool sound() const { return sound_ && rest_.empty(); }

  bool take(std::string_view any_of) {
    const bool found = !rest_.empty() && any_of.find(rest_.front()) != std::string_view::npos;
    if (found) rest_.remove_prefix(1);
    return found;
  }
  void need(std::string_view any_of) { sound_ &= take(any_of); }

  /// Reads a number of one to `most_digits` digits.
  int number(std::size_t most_digits, int most) {
    const std::string_view text = digits(most_digits);
    const auto value = static_cast<int>(to_number(text).value_or(0));
    sound_ &= !text.empty() && value <= most;
    return value;
  }

  Time fraction() { return from_seconds(to_number("0." + std::string(digits(rest_.size()))).value_or(0)); }

 private:
  std::string_view digits(std::size_t most) {
    const std::string_view text = rest_.substr(0, std::min(most, rest_.find_first_not_of("0123456789")));
    rest_.remove_prefix(text.size());
    return text;
  }

  std::string_view rest_;
  bool sound_ = true;
};

Time time_of_day(DateScanner& text) {
  const int hour = text.number(2, 23);
  Time time = hour * (3600 * kSecond);
  text.need(":");
  time += text.number(2, 59) * (60 * kSecond);
  if (text.take(":")) time += text.number(2, 60) * kSecond;
  if (text.take(".,")) time += text.fraction();
  text.take(" ");
  if (const bool afternoon = text.take("Pp"); afternoon || text.take("Aa")) {
    text.need(hour >= 1 && hour <= 12 ? "Mm" : "");
    return time + (((afternoon ? 12 : 0) - (hour == 12 ? 12 : 0)) * (3600 * kSecond));
  }
  if (text.take("U")) {
    text.need("T");
    text.need("C");
  }
  const bool ahead = text.take("+");
  if (!ahead && !text.take("-")) {
    text.take("Z");
    return time;
  }
  Time zone = text.number(2, 23) * (3600 * kSecond);
  if (text.take(":") || !text.sound()) zone += text.number(2, 59) * (60 * kSecond);
  return ahead ? time - zone : time + zone;
}

/// Rewrites "Mar 1, 2024" or "1-March-24" as "1.3.2024" or "1.3.24", keeping what follows. Returns an empty
/// string for any other text.
std::string without_month_name(std::string_view text) {
  constexpr auto kMonths =
      std::to_array<std::string_view>({"january", "february", "march", "april", "may", "june", "july",
                                       "august", "september", "october", "november", "december"});
  std::vector<std::string> words = split(text, " ,-/");
  for (std::size_t at = 0; at < 2 && words.size() >= 3; ++at) {
    const std::string word = lower_case(words[at]);
    const auto* const month = std::ranges::find_if(
        kMonths, [&](std::string_view name) { return word.size() >= 3 && name.starts_with(word); });
    if (month == kMonths.end()) continue;
    const std::string date = fmt::format("{}.{}.{}", words[1 - at], month - kMonths.begin() + 1, words[2]);
    const std::size_t time = text.find_last_of(' ', text.find(':'));
    return words.size() > 3 ? date + std::string(text.substr(std::min(time, text.size() - 1))) : date;
  }
  return {};
}

int full_year(int year) {
  if (year >= 100) return year;
  return year + (year < 70 ? 2000 : 1900);
}

/// Reads what follows the date.
std::optional<Time> moment_on(int year, int month, int day, DateScanner& text) {
  text.take(",");
  const Time time = text.take("T ") ? time_of_day(text) : 0;
  const std::chrono::year_month_day date{std::chrono::year(year),
                                         std::chrono::month(static_cast<unsigned>(month)),
                                         std::chrono::day(static_cast<unsigned>(day))};
  if (!text.sound() || !date.ok() || year < 1970) return std::nullopt;
  return (std::chrono::sys_days(date).time_since_epoch().count() * (86'400 * kSecond)) + time;
}

}  // namespace

std::optional<Time> to_moment(std::string_view text) {
  DateScanner scanner(text);
  const int year = scanner.number(4, 9999);
  scanner.need("-/.");
  const int month = scanner.number(2, 12);
  scanner.need("-/.");
  const int day = scanner.number(2, 31);
  return moment_on(year, month, day, scanner);
}

std::optional<Time> to_moment(std::string_view text, DateOrder order) {
  if (const std::optional<Time> iso = to_moment(with_plain_spaces(text))) return iso;
  const std::string spaced = with_plain_spaces(text);
  const std::string numeric = without_month_name(spaced);
  if (!numeric.empty()) order = DateOrder::kDayFirst;
  DateScanner scanner(numeric.empty() ? spaced : numeric);
  const int first = scanner.number(2, 99);
  const bool dotted = scanner.take(".");
  if (!dotted) scanner.need("-/");
  const int second = scanner.number(2, 31);
  scanner.need(dotted ? "." : "-/");
  const int third = scanner.number(4, order == DateOrder::kYearFirst ? 31 : 9999);
  if (order == DateOrder::kYearFirst) return moment_on(full_year(first), second, third, scanner);
  return order == DateOrder::kDayFirst ? moment_on(full_year(third), second, first, scanner)
                                       : moment_on(full_year(third), first, second, scanner);
}

Time parse_moment(std::string_view text) {
  if (const std::optional<Time> moment = to_moment(text); moment && *moment >= 0) return *moment;
  throw InputError(quote(text) +
                   " is no date since 1970; write one such as 2027-01-31 or 2027-01-31T14:00+01:00");
}

std::string format_moment(Time time) {
  return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(static_cast<std::time_t>(time / kSecond)));
}

}  // namespace fedsched
