#pragma once

#include <memory>
#include <optional>
#include <set>
#include <span>
#include <tuple>
#include <vector>

#include "common/model/messages.hpp"
#include "local/queue/queued_jobs.hpp"
#include "local/queue/ready_tasks.hpp"
#include "local/queue/task_picker.hpp"
#include "local/queue/task_ranker.hpp"
#include "local/rules/fair_queues.hpp"

namespace fedsched {

/// A TaskQueue takes a cluster's jobs through their task graphs. It is told when a job comes or goes and when
/// instances start or end, and keeps its parts in step; questions go to the parts themselves.
///
/// A task is ready once its parents have ended and its own submit time has come, until its last instance
/// starts.
class TaskQueue {
 public:
  /// `nodes` must outlive the queue.
  TaskQueue(const NodePool& nodes, const Resources& largest_node, std::unique_ptr<Order> order);
  TaskQueue(const TaskQueue&) = delete;
  TaskQueue& operator=(const TaskQueue&) = delete;

  [[nodiscard]] const QueuedJobs& jobs() const { return jobs_; }
  [[nodiscard]] const FairQueues& queues() const { return queues_; }
  [[nodiscard]] const TaskRanker& ranker() const { return ranker_; }
  [[nodiscard]] const ReadyTasks& ready() const { return ready_; }
  [[nodiscard]] const TaskPicker& picker() const { return picker_; }
  [[nodiscard]] TaskPicker& picker() { return picker_; }
  /// The pools' kinds are those of the NodePool.
  [[nodiscard]] const Pools& pools() const { return pools_; }
  PoolId pool_of(const Unit& unit);

  /// If `assign.remaining` or `running` (a count for each task) is given, only those instances have yet to
  /// end.
  void add(Time now, const Assign& assign, std::span<const std::int32_t> running = {});
  /// Removes the job whether or not it has started, and returns its unstarted instances. Returns nothing if
  /// the job is unknown.
  std::optional<std::vector<InstanceRange>> evict(JobId id);
  /// The job's first ready task, or else its first task with unstarted instances.
  [[nodiscard]] std::optional<TaskRef> waiting_task(JobId id) const;

  /// Makes the tasks ready whose submit time has come, and moves up the jobs that starve.
  void advance(Time now);
  /// When the next task's submit time comes; kNever if no task waits for that alone.
  [[nodiscard]] Time next_submit() const {
    return unsubmitted_.empty() ? kNever : std::get<0>(*unsubmitted_.begin());
  }
  /// When the next job's time on only fixed nodes is over. `allow_bursts` then lets it use elastic ones.
  [[nodiscard]] Time next_burst() const { return bursts_.empty() ? kNever : bursts_.begin()->first; }
  void allow_bursts(Time now);

  void set_allowances(Time now, const QueueAllowances& allowances) {
    queues_.set_allowances(now, allowances);
  }
  void forget_queue_changes() { queues_.forget_changes(); }
  /// These two set a QueuedJob's `reserved`, and lower its `promised`.
  void keep_reserved(JobHandle job) { jobs_[job].reserved = true; }
  void promise(JobHandle job, Time time) { jobs_[job].promised = std::min(jobs_[job].promised, time); }
  /// Tells the order how many seconds this cluster's backlog will take, and the federation's
  /// forecast.
  void set_backlog(double backlog, const BacklogForecast& forecast);

  /// Starts the task's next `count` instances, at most its `in_range`. Returns whether they are the job's
  /// first.
  bool start(Time now, TaskRef ref, std::int32_t count);
  /// Stops charging instances that no longer run to their queue. Call it before `finish`, `requeue` or
  /// `evict`.
  void release(Time now, TaskRef ref, std::int32_t count) {
    queues_.add_use(now, jobs_[ref.job], jobs_.task(ref).demand * -count);
  }
  /// Makes instances that were lost wait again, in the place that their task had.
  void requeue(Time now, JobHandle job, const InstanceRange& range);
  /// These two add to a QueueLoad's `promised` and `stopping`.
  void count_promised(JobHandle job, const Resources& more) {
    queues_.count(jobs_[job], &Consumption::promised, more);
  }
  void add_orphaned_use(Time now, QueueId queue, bool firm, const Resources& more) {
    queues_.add_orphaned_use(now, queue, firm, more);
  }
  void count_stopping(JobHandle job, const Resources& more) {
    queues_.change(jobs_[job].queue).stopping += more;
  }
  /// Ends `count` instances that began at `started`. If they were the job's last, the job leaves the queue,
  /// and the result is its tasks' run times, as in a Report.
  std::optional<std::vector<Time>> finish(Time now, TaskRef ref, std::int32_t count, Time started);
  /// Sets how long the instances of a task that has started are expected to run.
  void revise(TaskRef ref, Time expected);

 private:
  /// Makes a task whose parents have ended ready, now or at its submit time.
  void unblock(Time now, TaskRef ref);
  void find_pools(JobHandle job);
  void change_work(JobHandle job, const Amounts& change);
  void count_unstarted(TaskRef ref, std::int32_t change);
  /// Removes a job that has not finished.
  void remove(JobHandle job);
  /// Removes a job of which nothing waits any more.
  void erase(JobHandle job);

  const NodePool& nodes_;
  Pools pools_;
  QueuedJobs jobs_;
  FairQueues queues_;
  TaskRanker ranker_;
  ReadyTasks ready_;
  TaskPicker picker_;
  /// The tasks that wait only for their own submit time.
  std::set<std::tuple<Time, JobId, TaskIndex>> unsubmitted_;
  /// The jobs that are kept on fixed nodes, by `fixed_until`.
  std::set<std::pair<Time, JobId>> bursts_;
};

}  // namespace fedsched
