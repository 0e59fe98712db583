#pragma once

#include <array>
#include <map>
#include <optional>

#include "global/usage/attempt_usage.hpp"
#include "global/usage/usage_totals.hpp"

namespace fedsched {

/// The upper bounds, in seconds, of the buckets in which waits are counted. A last bucket takes the rest.
inline constexpr std::array<std::int64_t, 10> kWaitBounds = {1,    10,   60,     300,    900,
                                                             3600, 7200, 14'400, 43'200, 86'400};
using WaitCounts = std::array<std::int64_t, kWaitBounds.size() + 1>;

/// A UsageStore holds, in the job store's database, what was used in each hour and how long jobs waited. That
/// refers to no job, so it outlasts those that are pruned. The database must outlive it, and the database's
/// owner commits.
class UsageStore {
 public:
  explicit UsageStore(Database& database) : database_(database) {}

  /// Spreads the amounts evenly over the span.
  void add(const UsageKey& key, Time from, Time until, const Spending& spent, const Spending& lost = {});
  /// Counts a job that has started for the first time.
  void add_start(const UsageKey& key, Time submitted, Time started);

  // These keep how much of an open attempt's spending is booked. Nothing else of its Meter is stored.
  void save_meter(const Attempt& attempt, const Meter& meter);
  [[nodiscard]] Meter meter(const Attempt& attempt) const;
  void remove_meter(const Attempt& attempt);

  /// The sums of the hours that begin in this span.
  [[nodiscard]] UsageTable between(Time from, Time until) const;
  /// The sums of all time, as counters: if an attempt has ended sooner than was thought, they wait for the
  /// rest to catch up instead of falling. Only the first call reads the store.
  [[nodiscard]] const UsageTable& counters() const;
  /// By queue.
  [[nodiscard]] std::map<std::string, WaitCounts> waits() const;

 private:
  void add_to_hour(const UsageKey& key, Time hour, const UsageTotals& sums);

  Database& database_;
  mutable std::optional<UsageTable> totals_;
  mutable UsageTable counters_;
};

}  // namespace fedsched
