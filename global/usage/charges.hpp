// These functions work out what an attempt has used, for `fedsched usage` and /metrics. What counts is what
// its instances reserved, whether or not they kept it busy.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "global/daemon/attempt_store.hpp"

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
  double core_seconds = 0;
  double gpu_seconds = 0;
  double cost = 0;
  /// The part that went into runs which did not succeed, or whose results were thrown away.
  double lost_core_seconds = 0;
  double lost_gpu_seconds = 0;
  /// The jobs that started for the first time, and how long they had waited.
  std::int64_t jobs = 0;
  double wait_seconds = 0;
  double longest_wait = 0;

  void add(const UsageTotals& more);
};

/// A Charge is usage that is spread evenly over a span of time.
struct Charge {
  Time from = 0;
  Time until = 0;
  UsageTotals sums;

  /// Divides it among the hours that it touches, each of which is given by its start. It must have no jobs.
  void for_each_hour(const std::function<void(Time hour, const UsageTotals&)>& visit) const;
};

/// What each of the attempt's tasks has used. The first release's agents did not sum that up, so it is then
/// pieced together from the mean durations and the few runs that are listed.
std::vector<TaskUse> use_of(const Job& job, const AttemptEnd& ending);

/// The charges for an attempt of the whole `job` that its cluster has reported on. They lie between the job's
/// submission and the attempt's end. Unless it `keeps_results`, all of it is lost work.
std::vector<Charge> reported_charges(const Job& job, const AttemptRecord& attempt, const AttemptEnd& ending,
                                     bool keeps_results);

/// The charge for an attempt without such a report: as if `running` of its average instances had run all the
/// time, on the first of the cluster's kinds of node that suits them.
Charge estimated_charge(const Job& job, const AttemptRecord& attempt, std::int64_t running, Time from,
                        Time until, const Hello& cluster);

}  // namespace fedsched
