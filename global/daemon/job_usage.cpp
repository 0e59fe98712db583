// This file has the part of JobTable that books what attempts spend: now and then while they run, by their
// meters, and the rest at their end, by their clusters' exact sums.
#include "global/daemon/job_table.hpp"

namespace fedsched {

UsageKey JobTable::usage_key(const AttemptRecord& attempt) const {
  const JobRecord& job = jobs_.at(whole_of(attempt.attempt.job)).record;
  return {job.queue, job.user, attempt.cluster};
}

void JobTable::book_usage(ClusterId cluster, Time until, Time least_age) {
  for (const JobId id : at(cluster)) {
    OpenAttempt& attempt = owner_of(id).open.at(id);
    Meter& meter = attempt.meter;
    const Spending more = meter.unbooked(until);
    if (until - meter.booked_until < least_age || more == Spending()) continue;
    store_.usage().add(usage_key(attempt.record), std::exchange(meter.booked_until, until), until, more);
    meter.booked += more;
    store_.usage().save_meter(attempt.record.attempt, meter);
  }
}

void JobTable::stop_meters(ClusterId cluster, Time last_heard) {
  book_usage(cluster, last_heard, 0);
  for (const JobId id : at(cluster)) {
    Meter& meter = owner_of(id).open.at(id).meter;
    meter = {.booked_until = meter.booked_until, .booked = meter.booked};
  }
}

void JobTable::add_unbooked(Time now, ClusterId cluster, Time from, Time until, UsageTable& table) const {
  for (const JobId id : at(cluster)) {
    const OpenAttempt& attempt = jobs_.at(whole_of(id)).open.at(id);
    if (attempt.meter.read_at == 0) continue;
    for_each_hour(attempt.meter.booked_until, now, [&](Time hour, double part) {
      if (from <= hour && hour < until)
        table[usage_key(attempt.record)].spent += attempt.meter.unbooked(now) * part;
    });
  }
}

void JobTable::settle_usage(const OpenAttempt& attempt, const AttemptEnd& outcome, bool keeps_results) {
  const Meter& meter = attempt.meter;
  const Job& job = owner_of(attempt.record.attempt.job).spec->job;
  // An end that no cluster has reported lists no tasks.
  auto [all, lost] = outcome.durations.empty() ? AttemptSpending{meter.booked, meter.booked}
                                               : reported_spending(job, attempt.record, outcome);
  // The first release's agents list only some runs, so the meter may know of more.
  if (outcome.use.empty() && outcome.state != JobState::kSucceeded &&
      all.core_seconds < meter.booked.core_seconds)
    all = meter.booked;
  if (!keeps_results) lost = all;
  const Time end = std::max(outcome.end, job.submit);
  store_.usage().add(usage_key(attempt.record), std::clamp(meter.booked_until, job.submit, end), end,
                     all - meter.booked, lost);
  if (attempt.record.started) store_.usage().remove_meter(attempt.record.attempt);
}

}  // namespace fedsched
