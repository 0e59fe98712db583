#include "local/queue/task_queue.hpp"

#include <algorithm>
#include <utility>

namespace fedsched {

TaskQueue::TaskQueue(const Resources& capacity, const Resources& largest_node, std::unique_ptr<Order> order)
    : queues_(capacity),
      ranker_(jobs_, capacity, largest_node, std::move(order)),
      ready_(jobs_, queues_, ranker_),
      picker_(jobs_, queues_, ranker_) {}

void TaskQueue::add(Time now, JobPtr job, std::span<const InstanceRange> remaining, Time max_wait,
                    Time overtaken, std::span<const std::int32_t> running) {
  const JobHandle handle = jobs_.add(std::move(job), remaining, running);
  ranker_.note_new_job();
  QueuedJob& state = jobs_[handle];
  state.queue = queues_.number_of(state.job->queue);
  state.max_wait = max_wait;
  state.overtaken = overtaken;
  ++queues_[state.queue].jobs;
  for (TaskIndex i = 0; i < state.tasks.size(); ++i) {
    const QueuedTask& progress = state.tasks[i];
    if (!running.empty()) queues_[state.queue].used += state.job->tasks[i].demand * running[i];
    count_unstarted({handle, i}, progress.unstarted);
    if (progress.unstarted > 0 && progress.parents_left == 0) unblock(now, {handle, i});
  }
  // The first tasks were ranked before the job's longest path was known.
  if (ranker_.plans()) ready_.rerank(handle);
}

bool TaskQueue::withdraw(JobId id) {
  const std::optional<JobHandle> job = jobs_.find(id);
  if (!job || jobs_[*job].started) return false;
  remove(*job);
  return true;
}

std::optional<std::vector<InstanceRange>> TaskQueue::evict(JobId id) {
  const std::optional<JobHandle> job = jobs_.find(id);
  if (!job) return std::nullopt;
  std::vector<InstanceRange> ranges = jobs_.unstarted_ranges(*job);
  remove(*job);
  return ranges;
}

void TaskQueue::remove(JobHandle job) {
  const QueuedJob& state = jobs_[job];
  ready_.erase_job(job);
  for (TaskIndex i = 0; i < state.tasks.size(); ++i) {
    unsubmitted_.erase({state.job->tasks[i].not_before, state.job->id, i});
    count_unstarted({job, i}, -state.tasks[i].unstarted);
  }
  jobs_.change_work(job, state.unstarted_work * -1);
  erase(job);
}

void TaskQueue::erase(JobHandle job) {
  FairQueues::Queue& queue = queues_[jobs_[job].queue];
  // Rounding errors must never break a tie between idle clusters.
  if (--queue.jobs == 0) queue.ready_demand = queue.unstarted_demand = {};
  jobs_.erase(job);
}

std::optional<TaskRef> TaskQueue::waiting_task(JobId id) const {
  const std::optional<JobHandle> job = jobs_.find(id);
  if (!job) return std::nullopt;
  if (const std::optional<TaskRef> first = ready_.first_of(*job)) return first;
  for (const TaskIndex task : topological_order(*jobs_[*job].job)) {
    if (jobs_.unstarted({*job, task}) > 0) return TaskRef{*job, task};
  }
  return std::nullopt;
}

void TaskQueue::advance(Time now) {
  ranker_.set_time(now);
  while (next_submit() <= now) {
    const auto [time, id, task] = *unsubmitted_.begin();
    unsubmitted_.erase(unsubmitted_.begin());
    unblock(now, jobs_.ref_of(id, task));
  }
  ready_.promote_starving(now);
}

void TaskQueue::unblock(Time now, TaskRef ref) {
  if (const Time submit = jobs_.task(ref).not_before; submit > now) {
    unsubmitted_.emplace(submit, jobs_.job(ref).id, ref.task);
    return;
  }
  ranker_.set_time(now);
  ready_.insert(ref);
}

void TaskQueue::set_backlog(double backlog, const BacklogForecast& forecast) {
  if (!ranker_.update_backlog(backlog, forecast)) return;
  for (const auto& [id, job] : jobs_.handles()) ready_.rerank(job);  // no rank depends on the hash order
}

bool TaskQueue::start(Time now, TaskRef ref, std::int32_t count) {
  QueuedJob& state = jobs_[ref.job];
  const QueuedTask& progress = state.tasks[ref.task];
  jobs_.take_instances(ref, count);
  ready_.note_start(now, ref, count);
  if (progress.unstarted == 0)
    state.started_paths_end = std::max(state.started_paths_end, to_seconds(now) + progress.path);
  count_unstarted(ref, -count);
  queues_[state.queue].used += jobs_.task(ref).demand * count;
  const bool first = !std::exchange(state.started, true);
  change_work(ref.job, jobs_.work_of(ref, -count));
  if (progress.probing) ready_.rerank(ref.job);
  return first;
}

void TaskQueue::requeue(Time now, TaskRef ref, std::int32_t first_instance, std::int32_t count) {
  ranker_.set_time(now);
  const bool was_ready = jobs_.unstarted(ref) > 0;
  jobs_.return_instances(ref, first_instance, count);
  count_unstarted(ref, count);
  change_work(ref.job, jobs_.work_of(ref, count));
  was_ready ? ready_.add_instances(ref, count) : ready_.reinsert(ref);
}

bool TaskQueue::finish(Time now, TaskRef ref, std::int32_t count, Time started) {
  ranker_.set_time(now);
  QueuedJob& state = jobs_[ref.job];
  QueuedTask& progress = state.tasks[ref.task];
  if (ranker_.plans() && progress.unstarted > 0 && now - started != progress.estimate)
    correct_estimate(ref, now - started);
  progress.unfinished -= count;
  if (const std::int32_t admitted = std::min(count, progress.deferred); admitted > 0) {
    progress.deferred -= admitted;
    requeue(now, ref, jobs_.task(ref).instances - progress.deferred - admitted, admitted);
    change_work(ref.job, jobs_.work_of(ref, -admitted));  // their work was counted while they were deferred
  }
  if (progress.unfinished > 0) return false;
  for (const TaskIndex child : state.children[ref.task]) {
    if (--state.tasks[child].parents_left == 0) unblock(now, {ref.job, child});
  }
  if (--state.unfinished_tasks > 0) return false;
  erase(ref.job);
  return true;
}

void TaskQueue::raise_estimate(TaskRef ref, Time least) {
  if (jobs_.unstarted(ref) > 0 && least > jobs_.estimate(ref)) correct_estimate(ref, least);
}

void TaskQueue::correct_estimate(TaskRef ref, Time estimate) {
  QueuedTask& progress = jobs_.progress(ref);
  const Amounts before = jobs_.work_of(ref, progress.unstarted);
  ranker_.note_not_ready(ref);
  progress.path += to_seconds(estimate - progress.estimate);
  ranker_.note_ready(ref);
  progress.estimate = estimate;
  change_work(ref.job, jobs_.work_of(ref, progress.unstarted) - before);
}

void TaskQueue::change_work(JobHandle job, const Amounts& change) {
  jobs_.change_work(job, change);
  if (ranker_.needs_rerank(job)) ready_.rerank(job);
}

void TaskQueue::count_unstarted(TaskRef ref, std::int32_t change) {
  queues_[jobs_.queue_of(ref)].unstarted_demand += to_amounts(jobs_.task(ref).demand) * change;
}

}  // namespace fedsched
