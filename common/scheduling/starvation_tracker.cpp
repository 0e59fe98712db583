#include "common/scheduling/starvation_tracker.hpp"

#include <algorithm>

namespace fedsched {
namespace {

/// A job that is let through is charged in advance for holding its share this long.
constexpr Time kCharged = 4 * kDefaultMaxWait;

/// How long the paced jobs must pause for one of them that holds this share for this long.
Time pause_for(double share, Time held) {
  constexpr double kMeanShare = 0.25;
  return from_seconds(to_seconds(held) * std::min(share, 1.0) / kMeanShare);
}

}  // namespace

void StarvationTracker::begin_wait(const Job& job, const Limit& limit, Time overtaken) {
  if (limit.max_wait == kNever) return;
  if (overtaken == kNever) {
    not_overtaken_.emplace_hint(not_overtaken_.end(), std::pair(job.submit, job.id), limit);
  } else {
    overtake(job.id, overtaken, limit);
  }
}

void StarvationTracker::end_wait(const Job& job) {
  if (const auto found = overtaken_.find(job.id); found != overtaken_.end()) {
    (found->second.share ? paced_ : firm_).erase({found->second.due, job.id});
    overtaken_.erase(found);
  } else {
    not_overtaken_.erase({job.submit, job.id});
  }
}

void StarvationTracker::note_end(Time now, JobId job) {
  if (const auto charge = charges_.extract(job); charge && now < charge.mapped().until)
    paid_until_ -= pause_for(charge.mapped().share, charge.mapped().until - now);
}

Time StarvationTracker::overtaken_at(JobId job) const {
  const auto found = overtaken_.find(job);
  return found != overtaken_.end() ? found->second.since : kNever;
}

JobId StarvationTracker::pop_due(Time now) {
  Dues& dues = first_of(firm_) <= now ? firm_ : paced_;
  const JobId job = dues.extract(dues.begin()).value().second;
  if (const std::optional<double> share = overtaken_.at(job).share) {
    note_end(now, job);
    charges_[job] = {*share, now + kCharged};
    paid_until_ = std::max(paid_until_, now) + pause_for(*share, kCharged);
  }
  return job;
}

void StarvationTracker::overtake(JobId job, Time since, const Limit& limit) {
  const Time due = since + std::min(limit.max_wait, kNever - since);
  overtaken_[job] = {since, due, limit.share};
  Dues& dues = limit.share ? paced_ : firm_;
  dues.emplace_hint(dues.end(), due, job);
}

}  // namespace fedsched
