// These types are the figures of `fedsched usage` and /metrics.
#pragma once

#include <algorithm>
#include <map>
#include <string>

#include "common/base/time.hpp"
#include "common/model/spending.hpp"

namespace fedsched {

inline constexpr Time kUsagePeriod = 3600 * kSecond;

/// A UsageKey says whose usage it is, and where.
struct UsageKey {
  std::string queue;
  std::string user;
  std::string cluster;

  friend auto operator<=>(const UsageKey&, const UsageKey&) = default;
};

struct UsageTotals {
  Spending spent = {};
  /// What went into runs that did not succeed, or whose results were thrown away. Its cost is not kept.
  Spending lost = {};
  /// The jobs that started for the first time, and how long they had waited.
  std::int64_t jobs = 0;
  double wait_seconds = 0;
  double longest_wait = 0;

  void add(const UsageTotals& more) {
    spent += more.spent;
    lost += more.lost;
    jobs += more.jobs;
    wait_seconds += more.wait_seconds;
    longest_wait = std::max(longest_wait, more.longest_wait);
  }
};

using UsageTable = std::map<UsageKey, UsageTotals>;

/// Divides a span among the hours that it touches, and calls `visit` with each one's start and its part of
/// the span.
template <class Visit>
void for_each_hour(Time from, Time until, const Visit& visit) {
  const Time end = std::max(until, from + 1);
  for (Time hour = from - (from % kUsagePeriod); hour < end; hour += kUsagePeriod)
    visit(hour, static_cast<double>(std::min(end, hour + kUsagePeriod) - std::max(from, hour)) /
                    static_cast<double>(end - from));
}

}  // namespace fedsched
