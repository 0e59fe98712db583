// These functions parse calendar dates, as logs, spreadsheets and Kubernetes write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "common/base/time.hpp"

namespace fedsched {

/// Returns the time since 1970 of an ISO 8601 date, such as 2024-03-01, 2024-03-01 12:30 or
/// 2024-03-01T12:30:05.5+01:00. A date without a zone is taken as UTC. Returns nothing for any other text.
std::optional<Time> to_moment(std::string_view text);

/// The same for a date that a user has typed. Throws InputError.
Time parse_moment(std::string_view text);

/// Such as 2024-03-01T12:30:05Z. The time must not be negative.
std::string format_moment(Time time);

enum class DateOrder : std::uint8_t { kDayFirst, kMonthFirst, kYearFirst };

/// Also accepts dates such as 1/3/2024 2:30 PM, 01.03.24 or 1 Mar 2024. `order` matters only for a date
/// without a month's name.
std::optional<Time> to_moment(std::string_view text, DateOrder order);

}  // namespace fedsched
