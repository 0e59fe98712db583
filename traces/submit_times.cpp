#include "traces/submit_times.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/error.hpp"
#include "common/quantity.hpp"
#include "common/text.hpp"

namespace fedsched {
namespace {

/// No span has a slash or two dots, or a hyphen after its first.
bool is_meant_as_date(std::string_view cell) {
  return to_moment(cell, DateOrder::kDayFirst) || cell.find('/') != std::string_view::npos ||
         std::ranges::count(cell, '-') >= 2 ||
         (std::ranges::count(cell, '.') >= 2 && cell.find_first_of("dhms") == std::string_view::npos);
}

}  // namespace

std::array<Time, 2> SubmitTimes::read_date(std::string_view cell) {
  const std::optional<Time> day_first =
      order_ != DateOrder::kMonthFirst ? to_moment(cell, DateOrder::kDayFirst) : std::nullopt;
  const std::optional<Time> month_first =
      order_ != DateOrder::kDayFirst ? to_moment(cell, DateOrder::kMonthFirst) : std::nullopt;
  if (!day_first && !month_first)
    throw InputError(fmt::format("{} is not a date{}; write one such as 2024-03-01 14:30:00", quote(cell),
                                 order_ ? " with day and month in the order of the others" : ""));
  if (!day_first || !month_first) order_ = day_first ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
  if (day_first != month_first && open_date_.empty()) open_date_ = cell;
  if (date_.empty()) date_ = cell;
  return {day_first.value_or(kNever), month_first.value_or(kNever)};
}

std::size_t SubmitTimes::add(std::string_view cell) {
  std::array<Time, 2> times = {kNever, kNever};
  if (!to_number(cell) && is_meant_as_date(cell)) {
    times = read_date(cell);
  } else if (!cell.empty()) {
    times.fill(parse_time(cell));
    if (span_.empty()) span_ = cell;
  }
  if (!span_.empty() && !date_.empty())
    throw InputError(
        fmt::format("has both a date, {}, and a span, {}; write all rows alike", quote(date_), quote(span_)));
  for (std::size_t order = 0; order < times.size(); ++order) readings_.at(order).push_back(times.at(order));
  return readings_.front().size() - 1;
}

std::vector<Time> SubmitTimes::finish(std::vector<std::string>& notes) const {
  if (!order_ && !open_date_.empty())
    throw InputError(
        fmt::format("the date {} could have the day or the month first; say which with --dates day-first or "
                    "--dates month-first",
                    quote(open_date_)));
  std::vector<Time> times = readings_.at(static_cast<std::size_t>(order_.value_or(DateOrder::kDayFirst)));
  const Time first = date_.empty() ? 0 : std::ranges::min(times);
  for (Time& time : times) time = time == kNever ? 0 : time - first;
  if (!date_.empty()) notes.emplace_back("Submit times are dates, and count from the earliest.");
  // Spreadsheets count days from 1900, and write that number if a cell has lost its format.
  const auto is_serial = [](Time time) { return time > 43'000 * kSecond && time < 50'000 * kSecond; };
  if (date_.empty() && std::ranges::all_of(times, is_serial) &&
      std::ranges::any_of(times, [](Time time) { return time % (kSecond / 1000) != 0; }))
    notes.emplace_back(
        "Submit times were read as seconds. If they are a spreadsheet's day numbers, say --columns "
        "submit=submit:d.");
  return times;
}

}  // namespace fedsched
