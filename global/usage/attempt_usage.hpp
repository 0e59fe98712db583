// These work out what an attempt has used, for `fedsched usage` and /metrics. What counts is what its
// instances reserved, whether or not they kept it busy.
#pragma once

#include <algorithm>
#include <vector>

#include "global/daemon/attempt_store.hpp"

namespace fedsched {

/// A Meter follows the spending of an open attempt, which is booked in parts while it runs.
struct Meter {
  /// What the attempt had spent at that time, and its rate since. The time is 0 while nothing is known.
  Time read_at = 0;
  Spending spent = {};
  Spending rate = {};
  Time booked_until = 0;
  Spending booked = {};

  /// What it has spent by then beyond what is booked, if its rate has not changed.
  [[nodiscard]] Spending unbooked(Time time) const {
    return read_at == 0 ? Spending()
                        : spent + (rate * to_seconds(std::max<Time>(time - read_at, 0))) - booked;
  }
};

/// The rate of an attempt of the whole `job` that has started, until its cluster reports one: that of its
/// first instance, or gang. A cluster reports none for a job's only run on a node without a price, and an
/// agent of the first release never does.
Spending presumed_rate(const Job& job, const AttemptRecord& attempt);

/// What each of the attempt's tasks has used. The first release's agents did not sum that up, so it is then
/// pieced together from the mean durations and the few runs that are listed.
std::vector<TaskUse> use_of(const Job& job, const AttemptEnd& ending);

struct AttemptSpending {
  Spending all;
  /// The part of the runs that did not succeed.
  Spending lost;
};

/// What an attempt of the whole `job` has spent, by its cluster's report of its end.
AttemptSpending reported_spending(const Job& job, const AttemptRecord& attempt, const AttemptEnd& ending);

}  // namespace fedsched
