#pragma once

#include "common/model/live_messages.hpp"
#include "common/storage/database.hpp"

namespace fedsched {

/// An AttemptRecord says which of a job's instances an attempt had, and where.
struct AttemptRecord {
  /// Its `job` is a piece's id if the job is split.
  Attempt attempt;
  std::string cluster;
  /// With the tasks numbered as in the whole job.
  InstanceRanges instances;
  bool started = false;
  bool open = true;

  /// These two convert between a task's position in the attempt's job or piece, and in the whole job. For a
  /// task that the attempt does not have, they return a position that no task has.
  [[nodiscard]] TaskIndex task_in_whole(TaskIndex task) const;
  [[nodiscard]] TaskIndex task_in_attempt(TaskIndex task) const;
  /// Whether that try of that instance could be in this attempt, and not in an earlier one.
  [[nodiscard]] bool may_have(TaskIndex task, std::int32_t instance, std::int32_t tries) const;
};

/// A PreemptionRecord says that instances of one job were stopped for another.
struct PreemptionRecord {
  JobId victim = 0;
  std::string victim_name;
  JobId by = 0;
  std::string by_name;
  bool reclaims = false;
  std::string cluster;
  std::int64_t instances = 0;
  /// When the global agent last heard of more.
  Time time = 0;
};

/// An AttemptStore holds, in the job store's database, the progress of the jobs that run in more than one
/// attempt: the split ones and those that have been preempted. Any other job's one attempt is in its own
/// record. The database must outlive it, and the database's owner commits.
class AttemptStore {
 public:
  explicit AttemptStore(Database& database) : database_(database) {}

  void save(const AttemptRecord& attempt);
  void remove(const Attempt& attempt);
  /// Removes all that is known of a job.
  void remove_all(JobId job);
  /// Oldest first.
  [[nodiscard]] std::vector<AttemptRecord> of(JobId job) const;

  /// The instances that a job has left; none if it has made no progress.
  [[nodiscard]] InstanceRanges undone(JobId job) const;
  void set_undone(JobId job, const InstanceRanges& undone);

  /// Records how many instances of an attempt have been stopped for one job in all. Returns whether that is
  /// news.
  bool note_preemption(Time now, const AttemptRecord& attempt, const PreemptionCount& count);
  /// The latest preemptions of the job and by it, oldest first.
  [[nodiscard]] std::vector<PreemptionRecord> preemptions(JobId job) const;

 private:
  Database& database_;
};

}  // namespace fedsched
