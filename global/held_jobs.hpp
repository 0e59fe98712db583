#pragma once

#include <map>
#include <vector>

#include "common/federation.hpp"
#include "common/frontier.hpp"
#include "common/job.hpp"
#include "common/waiting_index.hpp"

namespace fedsched {

/// A job as routers see it.
struct RoutedJob {
  JobPtr job;
  JobProfile profile;
  /// The clusters that can ever hold it, ascending. Never empty.
  const std::vector<ClusterId>* eligible = nullptr;
  /// The same number for all jobs with the same eligible clusters.
  std::uint32_t eligibility = 0;
  double rank = 0;

  [[nodiscard]] JobId id() const { return job->id; }
};

/// The jobs that the global agent has not sent anywhere, by arrival and by the order's rank. It refers to the
/// jobs, which must outlive their stay.
class HeldJobs {
 public:
  void add(const RoutedJob& job);
  void remove(JobId id);

  [[nodiscard]] bool empty() const { return jobs_.empty(); }
  [[nodiscard]] std::size_t size() const { return jobs_.size(); }
  [[nodiscard]] bool contains(JobId id) const { return jobs_.contains(id); }

  // These two need at least one job.
  [[nodiscard]] const RoutedJob& oldest() const { return *jobs_.begin()->second.job; }
  [[nodiscard]] const RoutedJob& first() const { return job_at(index_.front()); }
  [[nodiscard]] std::vector<const RoutedJob*> by_arrival() const;

  /// The first job in order with a first task that fits `rooms` and for which `accept(job, demand)` holds;
  /// else null. `accept` may depend only on the job's eligible clusters and that task's demand.
  template <class Accept>
  [[nodiscard]] const RoutedJob* first_that_fits(const Frontier& rooms, const Accept& accept) const {
    const auto found = index_.first(
        [&](const Resources& demand) { return rooms.holds(demand); },
        [&](WaitingIndex::Handle handle) { return accept(job_at(handle), index_.shape(handle).demand); });
    return found ? &job_at(*found) : nullptr;
  }

 private:
  struct Held {
    const RoutedJob* job;
    /// One for each of its first shapes.
    std::vector<WaitingIndex::Handle> handles;
  };

  [[nodiscard]] const RoutedJob& job_at(WaitingIndex::Handle handle) const {
    return *jobs_.at(index_.item(handle)).job;
  }

  std::map<JobId, Held> jobs_;
  WaitingIndex index_;
};

}  // namespace fedsched
