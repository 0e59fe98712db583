#include "traces/text/submit_times.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/base/error.hpp"
#include "common/base/text.hpp"
#include "common/parse/quantity.hpp"

namespace fedsched {
namespace {

/// Tells dates from durations: no duration has a slash, two dots or two hyphens.
bool is_meant_as_date(std::string_view cell) {
  return to_moment(cell, DateOrder::kDayFirst) || cell.find('/') != std::string_view::npos ||
         std::ranges::count(cell, '-') >= 2 ||
         (std::ranges::count(cell.substr(0, cell.find(':')), '.') >= 2 &&
          cell.find_first_of("dhms") == std::string_view::npos);
}

/// An Extent is the earliest and the latest time of the cells that are not empty.
struct Extent {
  Time first = kNever;
  Time last = 0;

  [[nodiscard]] Time length() const { return last - first; }
};

Extent extent_of(const std::vector<Time>& times) {
  Extent extent;
  for (const Time time : times) {
    if (time != kNever) extent = {std::min(extent.first, time), std::max(extent.last, time)};
  }
  return extent;
}

/// Bare numbers are read as seconds. This adds a note if they look like dates that have lost their format.
void note_doubts(const std::vector<Time>& times, std::string_view as_days, std::vector<std::string>& notes) {
  const Extent extent = extent_of(times);
  if (extent.first == kNever) return;
  // Spreadsheets count days from 1900.
  const bool has_fractions =
      std::ranges::any_of(times, [](Time time) { return time != kNever && time % kSecond != 0; });
  if (extent.first > 43'000 * kSecond && extent.last < 50'000 * kSecond &&
      (has_fractions || extent.length() < 1000 * kSecond))
    notes.push_back(fmt::format(
        "Submit times were read as seconds. If they are a spreadsheet's day numbers, say --columns {}.",
        as_days));
  if (extent.first > 20'000'100 * kSecond && extent.last < 20'500'000 * kSecond && !has_fractions)
    notes.emplace_back("Submit times were read as seconds. If they are dates, write them as 2024-03-01.");
}

}  // namespace

SubmitTimes::SubmitTimes(std::optional<DateOrder> order) : is_order_given_(order.has_value()) {
  for (const DateOrder each : {DateOrder::kDayFirst, DateOrder::kMonthFirst, DateOrder::kYearFirst}) {
    if (order.value_or(each) == each) interpretations_.push_back({each, {}});
  }
}

void SubmitTimes::add_date(std::string_view cell) {
  // Where people write dots, the day comes before the month.
  const bool is_dotted = !is_order_given_ && cell.find('.') <= 2;
  for (auto& [order, times] : interpretations_) {
    const DateOrder meant = is_dotted && order == DateOrder::kMonthFirst ? DateOrder::kDayFirst : order;
    times.push_back(to_moment(cell, meant).value_or(kNever));
  }
  const bool is_narrowed = is_order_given_ || (!date_.empty() && interpretations_.size() < 3);
  std::erase_if(interpretations_,
                [](const Interpretation& interpretation) { return interpretation.times.back() == kNever; });
  if (interpretations_.empty())
    throw InputError(fmt::format("{} is not a date{}; write one such as 2024-03-01 14:30:00", quote(cell),
                                 is_narrowed ? " with day and month in the order of the others" : ""));
  const auto differs = [&](const Interpretation& other) {
    return other.times.back() != interpretations_.front().times.back();
  };
  if (ambiguous_date_.empty() && std::ranges::any_of(interpretations_, differs)) ambiguous_date_ = cell;
  if (date_.empty()) date_ = cell;
}

std::size_t SubmitTimes::add(std::string_view cell) {
  if (!to_number(cell) && is_meant_as_date(cell)) {
    add_date(cell);
  } else {
    const Time time = cell.empty() ? kNever : parse_time(cell);
    for (Interpretation& interpretation : interpretations_) interpretation.times.push_back(time);
    if (span_.empty()) span_ = cell;
  }
  if (!span_.empty() && !date_.empty())
    throw InputError(
        fmt::format("has both a date, {}, and a span, {}; write all rows alike", quote(date_), quote(span_)));
  return interpretations_.front().times.size() - 1;
}

const std::vector<Time>& SubmitTimes::resolve() const {
  const std::vector<Time>& first = interpretations_.front().times;
  for (const auto& [order, times] : interpretations_) {
    // Most dates like 13/02/24 could begin with their year, but would then be years apart.
    const bool is_year_first = order == DateOrder::kYearFirst;
    if (times == first || (is_year_first && extent_of(times).length() >= extent_of(first).length())) continue;
    throw InputError(
        fmt::format("the date {} could have the {} first; say which with --dates day-first, --dates "
                    "month-first or --dates year-first",
                    quote(ambiguous_date_), is_year_first ? "year or the day" : "day or the month"));
  }
  return first;
}

std::vector<Time> SubmitTimes::finish(std::string_view as_days, std::vector<std::string>& notes) const {
  constexpr Time kSince1970 = 500'000'000 * kSecond;
  std::vector<Time> times = resolve();
  const Time earliest = extent_of(times).first;
  const bool is_calendar = !date_.empty() || (earliest != kNever && earliest > kSince1970);
  if (date_.empty()) {
    note_doubts(times, as_days, notes);
  } else {
    notes.emplace_back("Submit times are dates, and count from the earliest.");
  }
  if (const std::int64_t empty = std::ranges::count(times, kNever); is_calendar && empty > 0)
    notes.push_back(
        fmt::format("Rows without a submit time, which got the earliest: {}.", with_commas(empty)));
  std::ranges::replace(times, kNever, is_calendar ? earliest : 0);
  for (Time& time : times) time -= date_.empty() ? 0 : earliest;
  return times;
}

}  // namespace fedsched
