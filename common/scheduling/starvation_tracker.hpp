#pragma once

#include <map>
#include <optional>
#include <set>
#include <unordered_map>

#include "common/model/job.hpp"

namespace fedsched {

/// Tells when a waiting job starves: `max_wait` after a job that was submitted later first started past it.
class StarvationTracker {
 public:
  /// `overtaken` is when that first happened, if it has.
  void begin_wait(const Job& job, Time max_wait, Time overtaken = kNever);
  /// Does nothing for a job that does not wait.
  void end_wait(const Job& job);

  /// Something of a job with this submit time has started.
  void note_start(Time now, Time submit) {
    while (!not_overtaken_.empty() && not_overtaken_.begin()->first.first < submit) {
      const auto entry = not_overtaken_.extract(not_overtaken_.begin());
      overtake(entry.key().second, now, entry.mapped());
    }
  }

  /// kNever if it has not been.
  [[nodiscard]] Time overtaken_at(JobId job) const;
  [[nodiscard]] Time next_due() const { return due_.empty() ? kNever : due_.begin()->first; }
  /// The job that is due next. Each comes out once in a wait.
  JobId pop_due() { return due_.extract(due_.begin()).value().second; }

 private:
  struct Overtaken {
    Time since;
    Time due;
  };

  void overtake(JobId job, Time since, Time max_wait);

  /// Those that nothing has overtaken, by submit time, with their `max_wait`.
  std::map<std::pair<Time, JobId>, Time> not_overtaken_;
  std::unordered_map<JobId, Overtaken> overtaken_;
  std::set<std::pair<Time, JobId>> due_;
};

}  // namespace fedsched
