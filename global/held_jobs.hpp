#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "common/model/federation.hpp"
#include "common/model/frontier.hpp"
#include "common/model/job.hpp"
#include "common/scheduling/waiting_index.hpp"

namespace fedsched {

/// A RoutedJob is a job together with what the global agent has worked out about it, which is what routers
/// see.
struct RoutedJob {
  JobPtr job;
  JobProfile profile;
  /// The clusters that can ever hold it and are in service, ascending. Never empty: see `stranded`.
  const std::vector<ClusterId>* eligible = nullptr;
  /// The same number for all jobs with the same eligible clusters.
  std::uint32_t eligibility = 0;
  /// Its estimated work, as seconds of the whole federation at its dominant share.
  double size = 0;
  /// Its rank by the policy's order. Lower goes first.
  double rank = 0;
  /// Its queue's number in the QueueLedger.
  std::uint32_t queue = 0;
  /// Whether later jobs have been starting past it for longer than its `max_wait`.
  bool starving = false;
  /// Whether none of its clusters is in service. `eligible` then lists them all, and no router sees the job.
  bool stranded = false;
  /// The eligible clusters that the job prefers.
  std::vector<ClusterId> preferred = {};

  [[nodiscard]] JobId id() const { return job->id; }
  [[nodiscard]] bool may_go_to(ClusterId cluster) const {
    return std::ranges::binary_search(*eligible, cluster);
  }
  [[nodiscard]] Tier tier() const { return starving ? starving_tier(id()) : priority_tier(job->priority); }
};

/// A way to rank held jobs. Lower goes first.
using JobRank = double (*)(const RoutedJob&);

/// HeldJobs indexes the jobs that the global agent has not sent anywhere, by arrival and in one or more
/// sorted *views*. View 0 is by the order's rank, and a router may ask for more. It only points to the jobs,
/// so each must last until it is removed.
class HeldJobs {
 public:
  explicit HeldJobs(const std::vector<JobRank>& more_views);

  void add(const RoutedJob& job);
  void remove(JobId id);

  [[nodiscard]] bool empty() const { return jobs_.empty(); }
  [[nodiscard]] std::size_t size() const { return jobs_.size(); }
  /// Returns null unless the job is held.
  [[nodiscard]] const RoutedJob* find(JobId id) const {
    const auto found = jobs_.find(id);
    return found != jobs_.end() ? found->second.job : nullptr;
  }

  /// Returns the jobs' estimated work, in amount x seconds.
  [[nodiscard]] const Amounts& work() const { return work_; }
  /// Returns the work of the held jobs that have the same eligible clusters as this job.
  [[nodiscard]] Amounts work_like(const RoutedJob& job) const {
    return job.eligibility < work_by_eligibility_.size() ? work_by_eligibility_[job.eligibility] : Amounts{};
  }

  /// Returns the summed demand of the jobs' first tasks.
  [[nodiscard]] const Amounts& first_demand() const { return first_demand_; }

  // These two need at least one job.
  [[nodiscard]] const RoutedJob& oldest() const { return *jobs_.begin()->second.job; }
  [[nodiscard]] const RoutedJob& first(std::size_t view = 0) const {
    return job_at(view, views_[view].index.front());
  }
  [[nodiscard]] std::vector<const RoutedJob*> by_arrival() const;

  /// Returns the first job in order with a first task that fits `rooms` and for which `accept(job, demand)`
  /// holds, or null. `accept` may depend only on the job's eligible clusters and that task's demand.
  template <class Accept>
  [[nodiscard]] const RoutedJob* first_that_fits(const Frontier& rooms, const Accept& accept,
                                                 std::size_t view = 0) const {
    const auto judge = [&](const RoutedJob& job, const Resources& demand) {
      return accept(job, demand) ? Verdict::kTake : Verdict::kSkipShape;
    };
    return first_judged(rooms, judge, view);
  }

  /// Is like `first_that_fits`, for a test that can also pass over one job without ruling out its whole
  /// shape. Jobs of one shape also have first tasks of one kind.
  template <class Judge>
  [[nodiscard]] const RoutedJob* first_judged(const Frontier& rooms, const Judge& judge,
                                              std::size_t view = 0) const {
    const WaitingIndex& index = views_[view].index;
    const auto found = index.first_judged(
        [&](const Resources& demand) { return rooms.holds(demand); },
        [&](WaitingIndex::Handle handle) { return judge(job_at(view, handle), index.shape(handle).demand); });
    return found ? &job_at(view, *found) : nullptr;
  }

 private:
  struct Held {
    const RoutedJob* job;
    /// A handle in each view, for each shape among the job's first tasks.
    std::vector<WaitingIndex::Handle> handles;
  };

  struct View {
    JobRank rank;
    WaitingIndex index;
  };

  [[nodiscard]] const RoutedJob& job_at(std::size_t view, WaitingIndex::Handle handle) const {
    return *jobs_.at(views_[view].index.item(handle)).job;
  }

  std::map<JobId, Held> jobs_;
  std::vector<View> views_;
  Amounts work_;
  Amounts first_demand_;
  std::vector<Amounts> work_by_eligibility_;
};

}  // namespace fedsched
