#include "common/dates.hpp"

#include <chrono>

#include "common/quantity.hpp"

namespace fedsched {
namespace {

/// Takes a text apart from its front.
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

  /// Of one to so many digits.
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
  Time time = text.number(2, 23) * (3600 * kSecond);
  text.need(":");
  time += text.number(2, 59) * (60 * kSecond);
  if (text.take(":")) time += text.number(2, 60) * kSecond;
  if (text.take(".,")) time += text.fraction();
  text.take(" ");
  const bool ahead = text.take("+");
  if (!ahead && !text.take("-")) {
    text.take("Z");
    return time;
  }
  Time zone = text.number(2, 23) * (3600 * kSecond);
  if (text.take(":") || !text.sound()) zone += text.number(2, 59) * (60 * kSecond);
  return ahead ? time - zone : time + zone;
}

}  // namespace

std::optional<Time> to_moment(std::string_view text) {
  DateScanner scanner(text);
  const int year = scanner.number(4, 9999);
  scanner.need("-/");
  const auto month = static_cast<unsigned>(scanner.number(2, 12));
  scanner.need("-/");
  const auto day = static_cast<unsigned>(scanner.number(2, 31));
  const Time time = scanner.take("T ") ? time_of_day(scanner) : 0;
  const std::chrono::year_month_day date{std::chrono::year(year), std::chrono::month(month),
                                         std::chrono::day(day)};
  if (!scanner.sound() || !date.ok() || year < 1970) return std::nullopt;
  return (std::chrono::sys_days(date).time_since_epoch().count() * (86'400 * kSecond)) + time;
}

}  // namespace fedsched
