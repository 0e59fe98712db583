#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include "common/scheduling/waiting_line.hpp"
#include "global/routed_job.hpp"

namespace fedsched {

/// A way to rank jobs. Lower goes first.
using JobRank = double (*)(const RoutedJob&);
/// A job's window; see backfill.hpp.
using JobWindow = std::function<Time(const RoutedJob&)>;

/// OpenRoom bounds the room that the clusters have open. Beside a backlog, more is open to a job that starts
/// whole.
struct OpenRoom {
  WindowBound for_any_job;
  WindowBound for_whole_jobs;
  bool has_backlog = false;
};

/// A JobLine holds jobs that have not started, in a WaitingLine. Besides the order's ranking, which is *view*
/// 0, it keeps each queue's jobs sorted in any further views that a router asks for. It only points to the
/// jobs, so each must last, unchanged, until it is removed.
class JobLine {
 public:
  /// Whether a job's quota lets it compete for room.
  using Admits = std::function<bool(const RoutedJob&)>;

  /// `shares` must outlive the line.
  JobLine(const QueueShares& shares, Admits admits, std::vector<JobRank> more_views = {})
      : line_(shares),
        whole_(shares),
        shares_(shares),
        admits_(std::move(admits)),
        view_ranks_(std::move(more_views)) {}

  /// A search takes jobs to fit alike if they have the same first tasks, clusters and `group`. A job that is
  /// stranded, or promised room, counts in the totals, but no search finds it.
  void add(const RoutedJob& job, std::uint32_t group = 0);
  /// Returns false if the job is not in the line.
  bool remove(JobId id);

  [[nodiscard]] bool empty() const { return jobs_.empty(); }
  [[nodiscard]] std::size_t size() const { return jobs_.size(); }
  /// Returns null unless the job is in the line.
  [[nodiscard]] const RoutedJob* find(JobId id) const;
  /// Returns the jobs' ids, ascending.
  [[nodiscard]] std::vector<JobId> ids() const;
  /// Returns the jobs' expected work, in amount x seconds.
  [[nodiscard]] const Amounts& work() const { return work_; }
  /// Returns the work of the jobs that have the same eligible clusters as this job.
  [[nodiscard]] Amounts work_like(const RoutedJob& job) const {
    return job.eligibility < work_by_eligibility_.size() ? work_by_eligibility_[job.eligibility] : Amounts{};
  }
  /// Returns the summed demand of the jobs' first tasks.
  [[nodiscard]] const Amounts& first_demand() const { return first_demand_; }
  [[nodiscard]] Tier first_tier() const { return line_.first_tier(); }
  [[nodiscard]] bool precedes(const RoutedJob& a, const RoutedJob& b, bool by_age = false) const {
    return line_.precedes(entry_for(a), entry_for(b), by_age);
  }

  // These find only jobs that their quota admits, and return null if there is none.
  /// Returns the first job, whether or not it fits.
  [[nodiscard]] const RoutedJob* first() const;
  /// Returns the first job of each pool, in the order of the line.
  [[nodiscard]] std::vector<const RoutedJob*> heads(bool by_age) const;
  /// Returns the first job that is no longer than its window.
  [[nodiscard]] const RoutedJob* first_that_fits(const WindowBound& bound, const JobWindow& window) const;
  [[nodiscard]] const RoutedJob* first_that_fits(const OpenRoom& room, const JobWindow& window) const;
  /// Returns the first job of each queue in each pool, from the lowest share up.
  [[nodiscard]] std::vector<const RoutedJob*> fronts() const;

  // The same, within one queue.
  [[nodiscard]] const RoutedJob* first_in(QueueId queue, std::size_t view) const;
  [[nodiscard]] const RoutedJob* oldest_in(QueueId queue) const;
  [[nodiscard]] const RoutedJob* first_that_fits_in(QueueId queue, std::size_t view, const WindowBound& bound,
                                                    const JobWindow& window) const;
  /// Returns the queue's jobs of this tier, by arrival.
  [[nodiscard]] std::vector<const RoutedJob*> all_in(QueueId queue, Tier tier) const;

 private:
  using Handle = WaitingLine::Handle;
  struct Filed {
    const RoutedJob* job;
    /// For each shape among the job's first tasks: its handle in the line, and then in each further view.
    std::vector<Handle> handles;
    std::optional<Handle> as_whole = std::nullopt;
  };

  [[nodiscard]] static WaitingLine::Entry entry_for(const RoutedJob& job);
  [[nodiscard]] const RoutedJob& at(std::uint64_t handle) const { return *by_handle_[handle]; }
  [[nodiscard]] std::optional<Handle> admitted_head(const WaitingLine::Section& section, bool by_age) const;
  /// Returns the first job, by rank or by age, of those that `find` returns for the queue's sections.
  template <class Find>
  [[nodiscard]] const RoutedJob* first_of_sections(QueueId queue, bool by_age, const Find& find) const;

  WaitingLine line_;
  /// The jobs that could start whole, by the room that they need for that. Its items are handles in the line.
  WaitingLine whole_;
  const QueueShares& shares_;
  Admits admits_;
  std::vector<JobRank> view_ranks_;
  /// By queue, and then by view from 1. Their items are handles in the line.
  std::vector<std::vector<WaitingIndex>> views_;
  std::unordered_map<JobId, Filed> jobs_;
  std::vector<const RoutedJob*> by_handle_;
  Amounts work_;
  Amounts first_demand_;
  std::vector<Amounts> work_by_eligibility_;
};

}  // namespace fedsched
