#include "local/queue/task_queue.hpp"

#include <algorithm>
#include <utility>

namespace fedsched {

TaskQueue::TaskQueue(const NodePool& nodes, const Resources& largest_node, std::unique_ptr<Order> order)
    : nodes_(nodes),
      queues_(nodes.total_capacity()),
      ranker_(jobs_, nodes.total_capacity(), largest_node, std::move(order)),
      ready_(nodes, jobs_, queues_, ranker_),
      picker_(jobs_, queues_, ranker_, ready_) {}

PoolId TaskQueue::pool_of(const Unit& unit) {
  const std::vector<NodeKind>& kinds = nodes_.kinds();
  return pools_.of(unit, kinds.size(), [&](std::size_t kind) { return suits(kinds[kind], unit); });
}

void TaskQueue::add(Time now, const Assign& assign, std::span<const std::int32_t> running) {
  const JobHandle handle = jobs_.add(assign, running);
  ranker_.note_new_job();
  QueuedJob& state = jobs_[handle];
  state.queue = queues_.id_of(state.job->queue);
  ++queues_.change(state.queue).jobs;
  if (state.fixed_until > 0) bursts_.emplace(state.fixed_until, state.job->id);
  find_pools(handle);
  for (TaskIndex i = 0; i < state.tasks.size(); ++i) {
    const QueuedTask& progress = state.tasks[i];
    if (!running.empty()) queues_.add_use(now, state, state.job->tasks[i].demand * running[i]);
    count_unstarted({handle, i}, progress.unstarted);
    if (progress.unstarted > 0 && progress.parents_left == 0) unblock(now, {handle, i});
  }
  // The first tasks were ranked before the job's longest path was known.
  ranker_.note_rerank(handle);
  if (state.lanes.size() > 1) ready_.rerank(handle);
}

void TaskQueue::find_pools(JobHandle job) {
  QueuedJob& state = jobs_[job];
  for (TaskIndex i = 0; i < state.tasks.size(); ++i) {
    QueuedTask& progress = state.tasks[i];
    const TaskIndex first = jobs_.first_member({job, i});
    progress.pool = first < i
                        ? state.tasks[first].pool
                        : pool_of(progress.gang == kNoTask ? Unit{{{&state.job->tasks[i], 1}}}
                                                           : unit_of(*state.job, state.gangs[progress.gang]));
  }
}

void TaskQueue::allow_bursts(Time now) {
  ranker_.set_time(now);
  while (next_burst() <= now) {
    const JobHandle job = jobs_.handles().at(bursts_.extract(bursts_.begin()).value().second);
    ready_.reshape(job, [&] {
      jobs_.allow_burst(job);
      find_pools(job);
    });
  }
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
  bursts_.erase({jobs_[job].fixed_until, jobs_[job].job->id});
  ready_.note_end(ranker_.now(), jobs_[job].job->id);
  FairQueues::Queue& queue = queues_.change(jobs_[job].queue);
  // Rounding errors must never break a tie between idle clusters.
  if (--queue.jobs == 0) queue.all.ready = queue.all.unstarted = queue.firm.ready = queue.firm.unstarted = {};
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
  queues_.advance(now);
  ready_.advance(now);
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
  queues_.add_use(now, state, jobs_.task(ref).demand * count);
  state.last_start = now;
  state.reserved = false;
  state.promised = kNever;
  const bool first = !std::exchange(state.started, true);
  change_work(ref.job, jobs_.work_of(ref, -count));
  if (progress.probing) ready_.rerank(ref.job);
  return first;
}

void TaskQueue::requeue(Time now, JobHandle job, const InstanceRange& range) {
  const TaskRef ref{job, range.task};
  const std::int32_t count = range.count;
  ranker_.set_time(now);
  const bool was_ready = jobs_.unstarted(ref) > 0;
  jobs_.return_instances(job, range);
  count_unstarted(ref, count);
  change_work(ref.job, jobs_.work_of(ref, count));
  was_ready ? ready_.add_instances(ref, count) : ready_.reinsert(ref);
}

std::optional<std::vector<Time>> TaskQueue::finish(Time now, TaskRef ref, std::int32_t count, Time started) {
  ranker_.set_time(now);
  QueuedJob& state = jobs_[ref.job];
  QueuedTask& progress = state.tasks[ref.task];
  progress.ended += count;
  if (const Time surprise = now - started - progress.expected; surprise != 0) {
    const double weight = static_cast<double>(count) / progress.ended;
    revise(ref, now - started - std::llround((1 - weight) * static_cast<double>(surprise)));
  }
  progress.unfinished -= count;
  if (const std::int32_t admitted = std::min(count, progress.deferred); admitted > 0) {
    progress.deferred -= admitted;
    requeue(now, ref.job, {ref.task, jobs_.task(ref).instances - progress.deferred - admitted, admitted});
    change_work(ref.job, jobs_.work_of(ref, -admitted));  // their work was counted while they were deferred
  }
  if (progress.unfinished > 0) return std::nullopt;
  for (const TaskIndex child : state.children[ref.task]) {
    if (--state.tasks[child].parents_left == 0) unblock(now, {ref.job, child});
  }
  if (--state.unfinished_tasks > 0) return std::nullopt;
  std::vector<Time> run_times(state.tasks.size());
  std::ranges::transform(state.tasks, run_times.begin(),
                         [](const QueuedTask& task) { return task.ended > 0 ? task.expected : kNever; });
  erase(ref.job);
  return run_times;
}

void TaskQueue::revise(TaskRef ref, Time expected) {
  QueuedTask& progress = jobs_.progress(ref);
  if (expected == progress.expected) return;
  const bool is_ready = progress.unstarted > 0;
  const Amounts before = jobs_.work_of(ref, progress.unstarted + progress.deferred);
  if (is_ready) ranker_.note_not_ready(ref);
  progress.path += to_seconds(expected - std::exchange(progress.expected, expected));
  if (is_ready) {
    ranker_.note_ready(ref);
    ready_.note_length(ref);
  }
  change_work(ref.job, jobs_.work_of(ref, progress.unstarted + progress.deferred) - before);
}

void TaskQueue::change_work(JobHandle job, const Amounts& change) {
  jobs_.change_work(job, change);
  if (ranker_.needs_rerank(job)) ready_.rerank(job);
}

void TaskQueue::count_unstarted(TaskRef ref, std::int32_t change) {
  queues_.count(jobs_[ref.job], &Consumption::unstarted, to_amounts(jobs_.task(ref).demand) * change);
}

}  // namespace fedsched
