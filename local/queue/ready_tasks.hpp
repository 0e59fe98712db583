#pragma once

#include <functional>
#include <optional>

#include "common/scheduling/starvation_tracker.hpp"
#include "local/queue/queued_jobs.hpp"
#include "local/queue/task_ranker.hpp"
#include "local/rules/fair_queues.hpp"

namespace fedsched {

/// ReadyTasks is the index of the tasks that could start if there were room. It files each under its tier and
/// rank in its queue's WaitingIndex, where a TaskPicker searches, and moves a job up a tier when it starves.
///
/// The TaskQueue that owns the index changes it. Everyone else reads it through `TaskQueue::ready`.
class ReadyTasks {
 public:
  /// All three must outlive the index.
  ReadyTasks(QueuedJobs& jobs, FairQueues& queues, TaskRanker& ranker)
      : jobs_(jobs), queues_(queues), ranker_(ranker) {}

  [[nodiscard]] bool empty() const { return instances_ <= 0; }
  /// How many jobs have a ready task.
  [[nodiscard]] std::int64_t job_count() const { return job_count_; }
  /// The ready tasks' unstarted instances, and what they ask for in all.
  [[nodiscard]] std::int64_t instances() const { return instances_; }
  [[nodiscard]] const Amounts& demand() const { return demand_; }

  /// The task that an entry of a queue's WaitingIndex stands for.
  [[nodiscard]] static TaskRef task_at(const WaitingIndex& index, WaitingIndex::Handle handle) {
    const std::uint64_t item = index.item(handle);
    return {static_cast<JobHandle>(item >> 32), static_cast<TaskIndex>(item)};
  }
  /// The job's first ready task, if it has any.
  [[nodiscard]] std::optional<TaskRef> first_of(JobHandle job) const;
  /// Whether all the job's ready tasks have one shape and one rank.
  [[nodiscard]] bool has_one_lane(JobHandle job) const { return jobs_[job].lanes.size() == 1; }
  /// Visits every ready task, in no particular order.
  void for_each(const std::function<void(TaskRef)>& visit) const;
  /// When a later arrival first started past a waiting job; kNever if none has.
  [[nodiscard]] Time overtaken_at(JobId id) const { return starvation_.overtaken_at(id); }

  /// Adds a task that has become ready, behind the tasks of equal rank.
  void insert(TaskRef ref);
  /// Adds a task that is ready once more, in the place that it had among the tasks of equal rank.
  void reinsert(TaskRef ref);
  /// Counts more unstarted instances of a task that is in the index.
  void add_instances(TaskRef ref, std::int32_t count);
  /// Discounts instances that QueuedJobs has just counted as started, and removes the task if they were its
  /// last. The task must be the first of its lane.
  void note_start(Time now, TaskRef ref, std::int32_t count);
  void erase_job(JobHandle job);

  void rerank(JobHandle job);
  /// Moves the jobs that have been overtaken for their `max_wait` up to a starving tier.
  void promote_starving(Time now);

 private:
  [[nodiscard]] QueuedJob::LaneKey lane_of(TaskRef ref) const;
  [[nodiscard]] TaskRef first_in(const QueuedJob& state, const QueuedJob::Lane& lane) const {
    return task_at(queues_[state.queue].ready, lane.first);
  }
  WaitingIndex::Handle enter_index(TaskRef ref);
  void leave_lane(TaskRef ref);

  QueuedJobs& jobs_;
  FairQueues& queues_;
  TaskRanker& ranker_;
  StarvationTracker starvation_;
  std::uint64_t next_sequence_ = 0;
  std::int64_t job_count_ = 0;
  std::int64_t instances_ = 0;
  Amounts demand_;
};

}  // namespace fedsched
