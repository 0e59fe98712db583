#include "common/scheduling/starvation_tracker.hpp"

namespace fedsched {

void StarvationTracker::begin_wait(const Job& job, Time max_wait, Time overtaken) {
  if (max_wait == kNever) return;
  if (overtaken == kNever) {
    not_overtaken_.emplace_hint(not_overtaken_.end(), std::pair(job.submit, job.id), max_wait);
  } else {
    overtake(job.id, overtaken, max_wait);
  }
}

void StarvationTracker::end_wait(const Job& job) {
  if (const auto found = overtaken_.find(job.id); found != overtaken_.end()) {
    due_.erase({found->second.due, job.id});
    overtaken_.erase(found);
  } else {
    not_overtaken_.erase({job.submit, job.id});
  }
}

Time StarvationTracker::overtaken_at(JobId job) const {
  const auto found = overtaken_.find(job);
  return found != overtaken_.end() ? found->second.since : kNever;
}

void StarvationTracker::overtake(JobId job, Time since, Time max_wait) {
  const Time due = since + std::min(max_wait, kNever - since);
  overtaken_[job] = {since, due};
  due_.emplace_hint(due_.end(), due, job);
}

}  // namespace fedsched
