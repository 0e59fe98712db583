#pragma once

#include <functional>
#include <optional>
#include <set>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "common/base/slab.hpp"
#include "common/model/frontier.hpp"
#include "common/model/messages.hpp"
#include "common/scheduling/order.hpp"
#include "common/scheduling/starvation_tracker.hpp"
#include "common/scheduling/waiting_index.hpp"
#include "local/queue/queued_job.hpp"
#include "local/rules/fair_queues.hpp"

namespace fedsched {

/// A cluster's jobs, how far each has come, and its ready tasks: by tier, then by their queues'
/// standing, then in the order's sense.
///
/// A task is ready once its parents have ended and its own submit time has come, until its last instance
/// starts.
class TaskQueue {
 public:
  TaskQueue(const Resources& capacity, const Resources& largest_node, std::unique_ptr<Order> order);

  [[nodiscard]] const Order& order() const { return *order_; }
  /// For an order that plans: the seconds that this cluster's backlog will take, and the federation's
  /// outlook.
  void set_outlook(double backlog, const BacklogForecast& forecast);

  /// With `remaining`, which is sorted, or `running`, which is by task, only those instances are still to
  /// end.
  void add(Time now, JobPtr job, std::span<const InstanceRange> remaining = {},
           Time max_wait = kDefaultMaxWait, Time overtaken = kNever,
           std::span<const std::int32_t> running = {});
  /// Removes the job and returns true, unless it is unknown or has started.
  bool withdraw(JobId id);
  /// Removes the job whether or not it has started, and returns its unstarted instances. Nothing if it is
  /// unknown.
  std::optional<std::vector<InstanceRange>> evict(JobId id);
  /// Readies the tasks whose submit time has come, and moves up the jobs that starve.
  void advance(Time now);
  [[nodiscard]] Time next_submit() const { return early_.empty() ? kNever : std::get<0>(*early_.begin()); }

  void set_shares(const QueueAllowances& shares) { queues_.set_shares(shares); }
  [[nodiscard]] const FairQueues& queues() const { return queues_; }
  /// Appends the queues that have jobs.
  void describe_queues(std::vector<QueueLoad>& loads) const;

  [[nodiscard]] bool has_ready() const { return ready_instances_ > 0; }
  /// Whether some ready task fits that room.
  [[nodiscard]] bool has_ready_for(const Resources& room) const;
  /// No ready task needs less of any resource. Needs a ready task.
  [[nodiscard]] Resources least_demand() const { return queues_.least_demand(); }

  /// The first ready task that starves, or that its queue's quota lets start.
  [[nodiscard]] std::optional<TaskRef> head() const;
  /// The same if it goes next whenever it fits, which an order that `chooses` cannot tell.
  [[nodiscard]] std::optional<TaskRef> front() const { return chooses_ ? std::nullopt : head(); }

  using Judge = std::function<Verdict(TaskRef)>;
  /// The task that goes next among those that fit `rooms` and their quota, and that the judge, if any, takes.
  /// `idle` is the cluster's unreserved shares.
  [[nodiscard]] std::optional<TaskRef> next(const Frontier& rooms, const Amounts& idle,
                                            const Judge& judge = {});

  /// Whether a rule, or the order, forbids that `other` delays `head`.
  [[nodiscard]] bool protects(TaskRef head, TaskRef other) const;
  /// For a ready task: whether its job has no other of another shape or rank.
  [[nodiscard]] bool ready_alone(TaskRef ref) const { return jobs_[ref.job].lanes.size() == 1; }
  [[nodiscard]] bool starves(TaskRef ref) const { return jobs_[ref.job].starving; }
  [[nodiscard]] Time overtaken_at(JobId id) const { return starvation_.overtaken_at(id); }
  /// How many of a ready task's instances, up to `most`, its queue's allowance has room for.
  [[nodiscard]] std::int32_t within_quota(TaskRef ref, std::int32_t most) const;
  [[nodiscard]] bool over_quota(TaskRef ref) const { return within_quota(ref, unit(ref)) < unit(ref); }

  /// Ascending.
  [[nodiscard]] std::vector<JobId> job_ids() const;
  /// A job's first ready task, or else its first with unstarted instances.
  [[nodiscard]] std::optional<TaskRef> waiting_task(JobId id) const;
  /// In no particular order.
  void for_each_ready(const std::function<void(TaskRef)>& visit) const;
  /// Those of the task's parents that have not ended.
  [[nodiscard]] std::vector<std::string> parents_left(TaskRef ref) const;
  [[nodiscard]] FairQueues::Number queue_of(TaskRef ref) const { return jobs_[ref.job].queue; }
  [[nodiscard]] bool has_gangs() const { return gang_jobs_ > 0; }
  /// Whether every task is plain.
  [[nodiscard]] bool all_plain() const { return picky_jobs_ == 0; }

  [[nodiscard]] TaskRef ref_of(JobId id, TaskIndex task) const { return {number_of_.at(id), task}; }
  [[nodiscard]] const Job& job(TaskRef ref) const { return *jobs_[ref.job].job; }
  [[nodiscard]] const Task& task(TaskRef ref) const { return job(ref).tasks[ref.task]; }
  [[nodiscard]] std::int32_t unstarted(TaskRef ref) const { return progress_of(ref).unstarted; }

  /// The fewest instances that its next turn may start, and the most.
  [[nodiscard]] std::int32_t unit(TaskRef ref) const { return task(ref).gang ? unstarted(ref) : 1; }
  [[nodiscard]] std::int32_t turn_size(TaskRef ref) const;
  /// How many unstarted instances are numbered on from the next.
  [[nodiscard]] std::int32_t in_range(TaskRef ref) const { return progress_of(ref).in_range; }
  /// The number of the instance that starts next.
  [[nodiscard]] std::int32_t next_instance(TaskRef ref) const { return progress_of(ref).next_instance; }
  /// Of a ready task.
  [[nodiscard]] OrderFacts facts(TaskRef ref) const;
  [[nodiscard]] Time estimate(TaskRef ref) const { return progress_of(ref).estimate; }

  /// At most those `in_range`. Returns whether these are the job's first instances.
  bool start(Time now, TaskRef ref, std::int32_t count);
  /// For instances that no longer run, before `finish`, `requeue` or `evict`.
  void release(TaskRef ref, std::int32_t count) { queues_[queue_of(ref)].used -= task(ref).demand * count; }
  /// Instances that were lost wait again, in the place that their task had.
  void requeue(Time now, TaskRef ref, std::int32_t first_instance, std::int32_t count);
  /// Returns whether these were the job's last instances. They started at `started`.
  bool finish(Time now, TaskRef ref, std::int32_t count, Time started);

  /// For a task that has started: its unstarted instances, if any, will take at least this long.
  void raise_estimate(TaskRef ref, Time least) {
    if (unstarted(ref) > 0 && least > estimate(ref)) correct_estimate(ref, least);
  }

  /// Those with a ready task.
  [[nodiscard]] std::int64_t waiting_jobs() const { return waiting_jobs_; }
  [[nodiscard]] std::int64_t ready_instances() const { return ready_instances_; }
  [[nodiscard]] const Amounts& ready_demand() const { return ready_demand_; }
  [[nodiscard]] const Amounts& unstarted_work() const { return unstarted_work_; }

 private:
  QueuedTask& progress_of(TaskRef ref) { return jobs_[ref.job].tasks[ref.task]; }
  [[nodiscard]] const QueuedTask& progress_of(TaskRef ref) const { return jobs_[ref.job].tasks[ref.task]; }
  [[nodiscard]] TaskRef ref_at(FairQueues::Entry entry) const;
  [[nodiscard]] Verdict judge_quota(TaskRef ref) const;
  /// Lets the order choose among the heads that are as entitled as `first`.
  TaskRef choose(FairQueues::Entry first, const Frontier& rooms, const Amounts& idle, const Judge& judge);
  /// Also settles whether it scouts.
  double rank(TaskRef ref);
  [[nodiscard]] Amounts work_of(TaskRef ref, std::int32_t count) const;
  /// For a task of a job that is being added.
  void count_task(TaskRef ref, std::int32_t running);
  void begin_next_range(TaskRef ref);
  void remove(std::uint32_t job);
  void change_work(std::uint32_t job, const Amounts& change);
  void correct_estimate(TaskRef ref, Time seen);
  [[nodiscard]] QueuedJob::LaneName lane_of(TaskRef ref) const;
  void unblock(Time now, TaskRef ref);
  void make_ready(TaskRef ref);
  void count_unstarted(TaskRef ref, std::int32_t change);
  WaitingIndex::Handle enter_index(TaskRef ref);
  void leave_lane(TaskRef ref);
  void count_ready(TaskRef ref, std::int32_t change);
  void rerank(std::uint32_t job);
  void forget(std::uint32_t job);

  Resources capacity_;
  Resources largest_node_;
  Time now_ = 0;
  double backlog_ = 0;
  BacklogForecast forecast_;
  /// How many jobs `set_outlook` may still rank anew.
  std::size_t rerank_budget_ = 0;
  std::unique_ptr<Order> order_;
  bool chooses_;
  Slab<QueuedJob> jobs_;
  std::unordered_map<JobId, std::uint32_t> number_of_;
  FairQueues queues_;
  StarvationTracker starvation_;
  std::int64_t gang_jobs_ = 0;
  std::int64_t picky_jobs_ = 0;
  std::uint64_t readied_ = 0;
  /// Tasks that wait only for their own submit time.
  std::set<std::tuple<Time, JobId, TaskIndex>> early_;

  std::int64_t waiting_jobs_ = 0;
  std::int64_t ready_instances_ = 0;
  Amounts ready_demand_;
  Amounts unstarted_work_;

  // Buffers of `next`.
  std::vector<WaitingIndex::Handle> heads_;
  std::vector<OrderCandidate> candidates_;
};

}  // namespace fedsched
