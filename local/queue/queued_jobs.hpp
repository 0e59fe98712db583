#pragma once

#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "common/base/slab.hpp"
#include "local/queue/queued_job.hpp"

namespace fedsched {

/// QueuedJobs is the table of a cluster's unfinished jobs, with how far each task has come: which instances
/// have yet to start, and how much work that is. It knows nothing of which task goes first.
///
/// The TaskQueue that owns the table changes it. Everyone else reads it through `TaskQueue::jobs`.
class QueuedJobs {
 public:
  /// If `assign.remaining` or `running` (a count for each task) is given, only those instances have yet to
  /// end. Throws std::logic_error if the job is here already. Invalidates references to other jobs' records.
  JobHandle add(const Assign& assign, std::span<const std::int32_t> running);
  void erase(JobHandle handle);
  /// Lets a job that has been kept on fixed nodes use elastic ones, which changes its tasks' shapes.
  void allow_burst(JobHandle handle);

  QueuedJob& operator[](JobHandle handle) { return jobs_[handle]; }
  const QueuedJob& operator[](JobHandle handle) const { return jobs_[handle]; }
  QueuedTask& progress(TaskRef ref) { return jobs_[ref.job].tasks[ref.task]; }
  [[nodiscard]] const QueuedTask& progress(TaskRef ref) const { return jobs_[ref.job].tasks[ref.task]; }

  [[nodiscard]] std::size_t size() const { return jobs_.size(); }
  [[nodiscard]] const std::unordered_map<JobId, JobHandle>& handles() const { return handles_; }
  [[nodiscard]] std::optional<JobHandle> find(JobId id) const;
  /// The jobs' ids, ascending.
  [[nodiscard]] std::vector<JobId> ids() const;
  [[nodiscard]] bool has_gangs() const { return gang_jobs_ > 0; }
  /// The estimated amount x seconds of all instances that have not started, ready or not.
  [[nodiscard]] const Amounts& unstarted_work() const { return unstarted_work_; }

  [[nodiscard]] TaskRef ref_of(JobId id, TaskIndex task) const { return {handles_.at(id), task}; }
  [[nodiscard]] const Job& job(TaskRef ref) const { return *jobs_[ref.job].job; }
  [[nodiscard]] const Task& task(TaskRef ref) const { return job(ref).tasks[ref.task]; }
  [[nodiscard]] QueueId queue_of(TaskRef ref) const { return jobs_[ref.job].queue; }
  [[nodiscard]] bool starves(TaskRef ref) const { return jobs_[ref.job].starving; }
  [[nodiscard]] std::int32_t unstarted(TaskRef ref) const { return progress(ref).unstarted; }
  [[nodiscard]] Time expected(TaskRef ref) const { return progress(ref).expected; }
  /// The fewest instances of the task that may start together: all that are left of a gang, or else one.
  [[nodiscard]] std::int32_t unit(TaskRef ref) const { return task(ref).gang ? unstarted(ref) : 1; }
  /// Whether the task's gang has other tasks too.
  [[nodiscard]] bool has_partners(TaskRef ref) const { return progress(ref).gang != kNoTask; }
  [[nodiscard]] TaskIndex first_member(TaskRef ref) const {
    return has_partners(ref) ? jobs_[ref.job].gangs[progress(ref).gang].front() : ref.task;
  }
  /// The same as `unit`, with those partners, and the longest expected run time of them.
  [[nodiscard]] Unit unit_at(TaskRef ref) const;
  [[nodiscard]] Time length(TaskRef ref) const {
    return has_partners(ref) ? longest_member(ref) : expected(ref);
  }
  [[nodiscard]] WaitingIndex::Shape shape(TaskRef ref) const {
    return {task(ref).demand, progress(ref).kind};
  }
  [[nodiscard]] bool is_running(JobHandle handle) const;
  /// The estimated amount x seconds of `count` instances of the task.
  [[nodiscard]] Amounts work_of(TaskRef ref, std::int32_t count) const {
    return to_amounts(task(ref).demand) * (to_seconds(expected(ref)) * count);
  }
  /// The names of the task's parents that have not ended.
  [[nodiscard]] std::vector<std::string> parents_left(TaskRef ref) const;
  /// The job's unstarted instances, not sorted.
  [[nodiscard]] std::vector<InstanceRange> unstarted_ranges(JobHandle handle) const;

  /// Counts the task's next `count` instances as started. `count` is at most its `in_range`.
  void take_instances(TaskRef ref, std::int32_t count);
  /// Counts the instances as unstarted.
  void return_instances(JobHandle handle, const InstanceRange& range);
  /// Adds to the job's unstarted work, and to the total.
  void change_work(JobHandle handle, const Amounts& change);

 private:
  /// Completes the counts of a task, and of its job, while the job is being added.
  void count_new_task(TaskRef ref, std::int32_t running);
  void begin_next_range(TaskRef ref);
  /// Sets the job's gangs and its tasks' kinds.
  void find_gangs(QueuedJob& state);
  [[nodiscard]] Time longest_member(TaskRef ref) const;

  Slab<QueuedJob> jobs_;
  std::unordered_map<JobId, JobHandle> handles_;
  std::int64_t gang_jobs_ = 0;
  Amounts unstarted_work_;
};

}  // namespace fedsched
