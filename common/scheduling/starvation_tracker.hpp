#pragma once

#include <map>
#include <optional>
#include <set>
#include <unordered_map>

#include "common/model/job.hpp"

namespace fedsched {

/// A StarvationTracker tells when a waiting job begins to starve. A job is *overtaken* when a job that was
/// submitted later starts ahead of it, and starves `max_wait` after that first happens. The global and the
/// local agent both use it to move such jobs to the front.
class StarvationTracker {
 public:
  /// Starts tracking a job. `overtaken` is when the job was first overtaken, if it already has been.
  void begin_wait(const Job& job, Time max_wait, Time overtaken = kNever);
  /// Stops tracking a job. Does nothing for a job that is not waiting.
  void end_wait(const Job& job);

  /// Records that an instance of a job submitted at `submit` has started, which overtakes all earlier jobs.
  void note_start(Time now, Time submit) {
    while (!not_overtaken_.empty() && not_overtaken_.begin()->first.first < submit) {
      const auto entry = not_overtaken_.extract(not_overtaken_.begin());
      overtake(entry.key().second, now, entry.mapped());
    }
  }

  /// When the job was first overtaken; kNever if it has not been.
  [[nodiscard]] Time overtaken_at(JobId job) const;
  /// When the next job begins to starve; kNever if no job is due to.
  [[nodiscard]] Time next_due() const { return due_.empty() ? kNever : due_.begin()->first; }
  /// Removes and returns the job that starves next. A job is returned once in each wait.
  JobId pop_due() { return due_.extract(due_.begin()).value().second; }

 private:
  struct Overtaken {
    Time since;
    Time due;
  };

  void overtake(JobId job, Time since, Time max_wait);

  /// The `max_wait` of each job that has not been overtaken, ordered by submit time.
  std::map<std::pair<Time, JobId>, Time> not_overtaken_;
  std::unordered_map<JobId, Overtaken> overtaken_;
  std::set<std::pair<Time, JobId>> due_;
};

}  // namespace fedsched
