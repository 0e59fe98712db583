#pragma once

#include <map>
#include <optional>
#include <set>
#include <unordered_map>
#include <utility>

#include "common/model/job.hpp"

namespace fedsched {

/// A StarvationTracker tells when a waiting job begins to starve. A job is *overtaken* when a job that was
/// submitted later starts ahead of it, and is *due* `max_wait` after that first happens. The global and the
/// local agent both use it to move such jobs to the front.
///
/// A job with a limit that a user has set starves as soon as it is due. The default limit is *paced*: due
/// jobs are let through, longest due first, only so fast that they hold a quarter of the capacity on average.
/// Otherwise every job would starve under a long backlog, and every policy would be first come, first served.
class StarvationTracker {
 public:
  struct Limit {
    Time max_wait = kNever;
    /// For a paced limit: the share of the capacity that the job could hold.
    std::optional<double> share = std::nullopt;
  };

  /// Starts tracking a job. `overtaken` is when the job was first overtaken, if it already has been.
  void begin_wait(const Job& job, const Limit& limit, Time overtaken = kNever);
  /// Stops tracking a job. Does nothing for a job that is not waiting.
  void end_wait(const Job& job);
  /// Records that an instance of a job submitted at `submit` has started, which overtakes all earlier jobs.
  void note_start(Time now, Time submit) {
    while (!not_overtaken_.empty() && not_overtaken_.begin()->first.first < submit) {
      const auto entry = not_overtaken_.extract(not_overtaken_.begin());
      overtake(entry.key().second, now, entry.mapped());
    }
  }
  /// Records that a job holds nothing any more.
  void note_end(Time now, JobId job);

  /// When the job was first overtaken; kNever if it has not been.
  [[nodiscard]] Time overtaken_at(JobId job) const;
  /// When the next job begins to starve; kNever if no job is due to.
  [[nodiscard]] Time next_due() const {
    return std::min(first_of(firm_), std::max(first_of(paced_), paid_until_ - kDefaultMaxWait));
  }
  /// Removes and returns a job that starves, once `next_due` has come. A job is returned once in each wait.
  JobId pop_due(Time now);

 private:
  using Dues = std::set<std::pair<Time, JobId>>;
  struct Overtaken {
    Time since;
    Time due;
    std::optional<double> share;
  };
  struct Charge {
    double share;
    Time until;
  };

  static Time first_of(const Dues& dues) { return dues.empty() ? kNever : dues.begin()->first; }
  void overtake(JobId job, Time since, const Limit& limit);

  /// The limit of each job that has not been overtaken, ordered by submit time.
  std::map<std::pair<Time, JobId>, Limit> not_overtaken_;
  std::unordered_map<JobId, Overtaken> overtaken_;
  Dues firm_;
  Dues paced_;
  /// The pace is a token bucket. A job that is let through is charged as if it held its share for two days,
  /// and gets back what it has not used when it ends. So no estimate is needed, and a job that
  /// runs for weeks does not hold up the others.
  Time paid_until_ = 0;
  std::unordered_map<JobId, Charge> charges_;
};

}  // namespace fedsched
