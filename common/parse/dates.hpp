#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "common/base/time.hpp"

namespace fedsched {

/// The time since 1970 of an ISO 8601 date, such as 2024-03-01, 2024-03-01 12:30 or
/// 2024-03-01T12:30:05.5+01:00. Without a zone it is taken as UTC. Nothing if the text is no such date.
std::optional<Time> to_moment(std::string_view text);

enum class DateOrder : std::uint8_t { kDayFirst, kMonthFirst, kYearFirst };

/// The same, and also a date such as 1/3/2024 2:30 PM, 01.03.24 or 1 Mar 2024. The order counts only for one
/// that has no month's name.
std::optional<Time> to_moment(std::string_view text, DateOrder order);

}  // namespace fedsched
