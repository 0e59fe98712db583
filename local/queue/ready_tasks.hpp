#pragma once

#include <map>
#include <optional>

#include "common/scheduling/starvation_tracker.hpp"
#include "common/scheduling/waiting_line.hpp"
#include "local/nodes/node_pool.hpp"
#include "local/queue/queued_jobs.hpp"
#include "local/queue/task_ranker.hpp"
#include "local/rules/fair_queues.hpp"

namespace fedsched {

/// ReadyTasks holds the tasks that could start if there were room. It files each in the cluster's
/// WaitingLine, where a TaskPicker searches, and moves a job up a tier when it starves.
///
/// A task is *stuck* while the nodes in service could not hold it even if they were empty. It stays out of
/// the line and counts as no demand, so it holds up nothing.
///
/// The TaskQueue that owns this changes it. Everyone else reads it through `TaskQueue::ready`.
class ReadyTasks {
 public:
  /// All four must outlive this object.
  ReadyTasks(const NodePool& nodes, QueuedJobs& jobs, FairQueues& queues, TaskRanker& ranker)
      : nodes_(nodes), jobs_(jobs), queues_(queues), ranker_(ranker), line_(queues.shares()) {}

  [[nodiscard]] const WaitingLine& line() const { return line_; }
  [[nodiscard]] TaskRef task_at(WaitingLine::Handle handle) const {
    const std::uint64_t item = line_[handle].item;
    return {static_cast<JobHandle>(item >> 32), static_cast<TaskIndex>(item)};
  }
  /// The entry of a task that is in the line.
  [[nodiscard]] const WaitingLine::Entry& entry_of(TaskRef ref) const {
    return line_[jobs_[ref.job].lanes.at(lane_of(ref)).entry];
  }
  /// How many entries have ever joined the line.
  [[nodiscard]] std::uint64_t arrivals() const { return arrivals_; }
  /// How many jobs have a ready task, and how many instances of those tasks have not started.
  [[nodiscard]] std::int64_t job_count() const { return job_count_; }
  [[nodiscard]] std::int64_t instances() const { return instances_; }
  /// What the tasks in the line ask for: the gangs, and all others.
  [[nodiscard]] const Resources& gang_demand() const { return gang_demand_; }
  [[nodiscard]] const Amounts& other_demand() const { return other_demand_; }
  /// For each job that has stuck tasks, how many of its lanes are.
  [[nodiscard]] const std::map<JobId, std::int32_t>& stuck() const { return stuck_; }
  /// The job's first ready task, if it has any.
  [[nodiscard]] std::optional<TaskRef> first_of(JobHandle job) const;
  /// When a later arrival first started past a waiting job; kNever if none has.
  [[nodiscard]] Time overtaken_at(JobId id) const { return starvation_.overtaken_at(id); }

  /// Adds a task that has become ready, behind the tasks of equal rank.
  void insert(TaskRef ref);
  /// Adds a task that is ready once more, in the place that it had among the tasks of equal rank.
  void reinsert(TaskRef ref);
  /// Counts more unstarted instances of a task that is ready.
  void add_instances(TaskRef ref, std::int32_t count);
  /// Discounts instances that QueuedJobs has just counted as started, and removes the task if they were its
  /// last.
  void note_start(Time now, TaskRef ref, std::int32_t count);
  /// Call this when a ready task's expected run time has changed.
  void note_length(TaskRef ref);
  void erase_job(JobHandle job);
  /// Makes a change to the shapes or the pools of the job's tasks, which keep their places in line.
  void reshape(JobHandle job, const std::function<void()>& change);
  /// Call this when a job leaves the cluster.
  void note_end(Time now, JobId id) { starvation_.note_end(now, id); }
  void rerank(JobHandle job);
  /// Moves the jobs that starve up a tier and, if the nodes in service have changed, finds which tasks are
  /// stuck.
  void advance(Time now);

 private:
  using Lane = QueuedJob::Lane;

  [[nodiscard]] QueuedJob::LaneKey lane_of(TaskRef ref) const;
  [[nodiscard]] bool is_stuck(TaskRef ref);
  /// These two put a lane into the line or among the stuck ones, and take it out again.
  void file(JobHandle job, Lane& lane);
  void unfile(JobHandle job, const Lane& lane);
  /// Brings the tier and the length of a lane's entry up to date.
  void refile(JobHandle job, Lane& lane);
  void count_demand(TaskRef ref, std::int32_t count);
  void review_stuck();
  void leave_lane(TaskRef ref);

  const NodePool& nodes_;
  QueuedJobs& jobs_;
  FairQueues& queues_;
  TaskRanker& ranker_;
  WaitingLine line_;
  StarvationTracker starvation_;
  std::uint64_t next_sequence_ = 0;
  std::uint64_t arrivals_ = 0;
  std::int64_t job_count_ = 0;
  std::int64_t instances_ = 0;
  Resources gang_demand_;
  Amounts other_demand_;
  std::map<JobId, std::int32_t> stuck_;
  /// What `is_stuck` has found since the nodes' `service_changes` were last this many.
  std::map<WaitingIndex::Shape, bool> stuck_shapes_;
  std::uint64_t service_changes_ = 0;
};

}  // namespace fedsched
