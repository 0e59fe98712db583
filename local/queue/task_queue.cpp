#include "local/queue/task_queue.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace fedsched {

TaskQueue::TaskQueue(const Resources& capacity, const Resources& largest_node, std::unique_ptr<Order> order)
    : capacity_(capacity),
      largest_node_(largest_node),
      order_(std::move(order)),
      chooses_(order_->chooses()),
      queues_(capacity) {}

void TaskQueue::set_outlook(double backlog, const BacklogForecast& forecast) {
  // Each call pays for a few jobs, so that a backlog that swings to and fro costs no pass over a long queue
  // each time.
  constexpr std::size_t kJobsPerCall = 32;
  rerank_budget_ = std::min(rerank_budget_ + kJobsPerCall, 4 * std::max(jobs_.size(), kJobsPerCall));
  const bool moved = has_moved(backlog_, backlog) ||
                     has_moved(forecast_.horizon_seconds, forecast.horizon_seconds) ||
                     forecast_.arriving != forecast.arriving;
  if (!moved || rerank_budget_ < jobs_.size()) return;
  rerank_budget_ -= jobs_.size();
  backlog_ = backlog;
  forecast_ = forecast;
  for (const auto& [id, number] : number_of_) rerank(number);  // ranks do not depend on the order of this
}

void TaskQueue::add(Time now, JobPtr job, std::span<const InstanceRange> remaining, Time max_wait,
                    Time overtaken, std::span<const std::int32_t> running) {
  require(!number_of_.contains(job->id), "a job is assigned to a cluster once");
  const std::uint32_t number = number_of_[job->id] = jobs_.acquire();
  rerank_budget_ += 2;
  QueuedJob& state = jobs_[number];
  state.job = std::move(job);
  const std::vector<Task>& tasks = state.job->tasks;
  const std::vector<Time> paths = estimated_paths(*state.job);
  state.children = children_of(*state.job);
  state.later_ranges.assign(remaining.begin(), remaining.end());
  state.unfinished_tasks = 0;
  state.started = false;
  state.due = 0;
  state.queue = queues_.number_of(state.job->queue);
  ++queues_[state.queue].jobs;
  state.max_wait = max_wait;
  state.overtaken = overtaken;
  state.has_gang = std::ranges::any_of(tasks, [](const Task& task) { return task.unit() > 1; });
  gang_jobs_ += state.has_gang ? 1 : 0;
  state.picky = !std::ranges::all_of(tasks, &Task::plain);
  picky_jobs_ += state.picky ? 1 : 0;
  state.unstarted_work = {};
  state.tasks.clear();
  for (TaskIndex i = 0; i < tasks.size(); ++i) {
    const std::int32_t whole = remaining.empty() && running.empty() ? tasks[i].instances : 0;
    state.tasks.push_back({whole, 0, 0, tasks[i].estimate, to_seconds(paths[i]), 0, whole});
  }
  for (const InstanceRange& range : remaining) state.tasks.at(range.task).unstarted += range.count;
  for (TaskIndex i = 0; i < tasks.size(); ++i) count_task({number, i}, running.empty() ? 0 : running[i]);
  unstarted_work_ += state.unstarted_work;
  for (TaskIndex i = 0; i < tasks.size(); ++i) {
    if (state.tasks[i].unstarted > 0 && state.tasks[i].parents_left == 0) unblock(now, {number, i});
  }
  if (order_->plans()) rerank(number);  // the first tasks were ranked before the job's longest path was known
}

void TaskQueue::count_task(TaskRef ref, std::int32_t running) {
  QueuedJob& state = jobs_[ref.job];
  QueuedTask& progress = state.tasks[ref.task];
  progress.unfinished = progress.unstarted + running;
  if (progress.unfinished == 0) return;
  ++state.unfinished_tasks;
  state.started |= running > 0;
  queues_[state.queue].used += task(ref).demand * running;
  state.unstarted_work += task(ref).work(progress.unstarted);
  for (const TaskIndex child : state.children[ref.task]) ++state.tasks[child].parents_left;
  if (progress.unstarted > progress.in_range) begin_next_range(ref);
  progress.deferred = std::clamp(progress.unfinished - task(ref).parallelism, 0, progress.unstarted);
  progress.unstarted -= progress.deferred;
  progress.in_range = std::min(progress.in_range, progress.unstarted);
  count_unstarted(ref, progress.unstarted);
}

bool TaskQueue::withdraw(JobId id) {
  const auto found = number_of_.find(id);
  if (found == number_of_.end() || jobs_[found->second].started) return false;
  remove(found->second);
  return true;
}

std::optional<std::vector<InstanceRange>> TaskQueue::evict(JobId id) {
  const auto found = number_of_.find(id);
  if (found == number_of_.end()) return std::nullopt;
  const QueuedJob& state = jobs_[found->second];
  std::vector<InstanceRange> ranges = state.later_ranges;
  for (TaskIndex i = 0; i < state.tasks.size(); ++i) {
    if (state.tasks[i].in_range > 0)
      ranges.push_back({i, state.tasks[i].next_instance, state.tasks[i].in_range});
  }
  remove(found->second);
  return ranges;
}

void TaskQueue::begin_next_range(TaskRef ref) {
  QueuedJob& state = jobs_[ref.job];
  const auto range = std::ranges::lower_bound(state.later_ranges, ref.task, {}, &InstanceRange::task);
  state.tasks[ref.task].next_instance = range->first;
  state.tasks[ref.task].in_range = range->count;
  state.later_ranges.erase(range);
}

void TaskQueue::remove(std::uint32_t job) {
  QueuedJob& state = jobs_[job];
  while (!state.lanes.empty()) {
    const TaskRef ref = ref_at({state.queue, state.lanes.begin()->second.first});
    count_ready(ref, -unstarted(ref));
    leave_lane(ref);
  }
  for (TaskIndex i = 0; i < state.tasks.size(); ++i) {
    early_.erase({state.job->tasks[i].not_before, state.job->id, i});
    count_unstarted({job, i}, -state.tasks[i].unstarted);
  }
  unstarted_work_ = at_least_zero(unstarted_work_ - state.unstarted_work);
  forget(job);
}

void TaskQueue::advance(Time now) {
  now_ = now;
  while (next_submit() <= now) {
    const auto [time, id, task] = *early_.begin();
    early_.erase(early_.begin());
    unblock(now, {number_of_.at(id), task});
  }
  while (starvation_.next_due() <= now) {
    QueuedJob& state = jobs_[number_of_.at(starvation_.pop_due())];
    state.starving = true;
    for (const auto& [name, lane] : state.lanes)
      queues_[state.queue].ready.set_tier(lane.first, state.tier());
  }
}

void TaskQueue::requeue(Time now, TaskRef ref, std::int32_t first_instance, std::int32_t count) {
  now_ = now;
  QueuedJob& state = jobs_[ref.job];
  QueuedTask& progress = state.tasks[ref.task];
  const InstanceRange range{ref.task, first_instance, count};
  state.later_ranges.insert(std::ranges::lower_bound(state.later_ranges, range), range);
  const bool was_ready = progress.unstarted > 0;
  progress.unstarted += count;
  if (!was_ready) begin_next_range(ref);
  count_unstarted(ref, count);
  change_work(ref.job, work_of(ref, count));
  was_ready ? count_ready(ref, count) : make_ready(ref);
}

bool TaskQueue::start(Time now, TaskRef ref, std::int32_t count) {
  QueuedJob& state = jobs_[ref.job];
  QueuedTask& progress = state.tasks[ref.task];
  progress.unstarted -= count;
  progress.next_instance += count;
  progress.in_range -= count;
  if (progress.in_range == 0 && unstarted(ref) > 0) begin_next_range(ref);
  if (unstarted(ref) == 0) {
    leave_lane(ref);
    state.due = std::max(state.due, to_seconds(now) + progress.path);
  }
  count_ready(ref, -count);
  count_unstarted(ref, -count);
  queues_[state.queue].used += task(ref).demand * count;
  starvation_.note_start(now, state.job->submit);
  const bool first = !std::exchange(state.started, true);
  change_work(ref.job, work_of(ref, -count));
  if (progress.scouting) rerank(ref.job);
  return first;
}

Amounts TaskQueue::work_of(TaskRef ref, std::int32_t count) const {
  return to_amounts(task(ref).demand) * (to_seconds(estimate(ref)) * count);
}

void TaskQueue::change_work(std::uint32_t job, const Amounts& change) {
  QueuedJob& state = jobs_[job];
  state.unstarted_work = at_least_zero(state.unstarted_work + change);
  unstarted_work_ = at_least_zero(unstarted_work_ + change);
  if (order_->follows_work() ||
      (order_->plans() && has_moved(state.ranked_work, dominant_share(state.unstarted_work, capacity_)))) {
    rerank(job);
  }
}

void TaskQueue::correct_estimate(TaskRef ref, Time seen) {
  QueuedJob& state = jobs_[ref.job];
  QueuedTask& progress = state.tasks[ref.task];
  const Amounts before = work_of(ref, progress.unstarted);
  if (order_->plans()) state.ready_paths.erase(state.ready_paths.find(progress.path));
  progress.path += to_seconds(seen - progress.estimate);
  if (order_->plans()) state.ready_paths.insert(progress.path);
  progress.estimate = seen;
  change_work(ref.job, work_of(ref, progress.unstarted) - before);
}

bool TaskQueue::finish(Time now, TaskRef ref, std::int32_t count, Time started) {
  now_ = now;
  QueuedJob& state = jobs_[ref.job];
  QueuedTask& progress = state.tasks[ref.task];
  if (order_->plans() && unstarted(ref) > 0 && now - started != estimate(ref))
    correct_estimate(ref, now - started);
  progress.unfinished -= count;
  if (const std::int32_t next = std::min(count, progress.deferred); next > 0) {
    progress.deferred -= next;
    requeue(now, ref, task(ref).instances - progress.deferred - next, next);
    change_work(ref.job, work_of(ref, -next));
  }
  if (progress.unfinished > 0) return false;
  for (const TaskIndex child : state.children[ref.task]) {
    if (--state.tasks[child].parents_left == 0) unblock(now, {ref.job, child});
  }
  if (--state.unfinished_tasks > 0) return false;
  forget(ref.job);
  return true;
}

TaskRef TaskQueue::ref_at(FairQueues::Entry entry) const {
  const std::uint64_t item = queues_[entry.queue].ready.item(entry.handle);
  return {static_cast<std::uint32_t>(item >> 32), static_cast<TaskIndex>(item)};
}

OrderFacts TaskQueue::facts(TaskRef ref) const {
  const QueuedJob& state = jobs_[ref.job];
  OrderFacts result{.work = dominant_share(state.unstarted_work, capacity_),
                    .path = state.tasks[ref.task].path,
                    .arrival = static_cast<double>(state.job->id)};
  if (chooses_) result.demand = shares(task(ref).demand, capacity_);
  if (!order_->plans()) return result;
  result.job_path = std::max(*state.ready_paths.rbegin(), state.due - to_seconds(now_));
  result.duration = to_seconds(estimate(ref));
  result.task_work = dominant_share(work_of(ref, unstarted(ref)), capacity_);
  result.instances = unstarted(ref);
  result.width = dominant_share(task(ref).demand, largest_node_);
  result.backlog = backlog_;
  result.horizon = forecast_.horizon_seconds;
  result.jobs_arriving = forecast_.arriving;
  result.job_started = state.started;
  return result;
}

double TaskQueue::rank(TaskRef ref) {
  const OrderFacts known = facts(ref);
  bool& scouting = progress_of(ref).scouting;
  scouting = known.instances == task(ref).instances && !task(ref).gang && order_->scouts(known);
  return scouting ? std::numeric_limits<double>::lowest() : order_->rank(known);
}

void TaskQueue::unblock(Time now, TaskRef ref) {
  const Task& spec = task(ref);
  if (spec.not_before > now) {
    early_.emplace(spec.not_before, job(ref).id, ref.task);
    return;
  }
  now_ = now;
  progress_of(ref).sequence = readied_++;
  make_ready(ref);
}

void TaskQueue::make_ready(TaskRef ref) {
  QueuedJob& state = jobs_[ref.job];
  state.tasks[ref.task].behind = kNoTask;
  if (order_->plans()) state.ready_paths.insert(state.tasks[ref.task].path);
  const auto [lane, added] = state.lanes.try_emplace(lane_of(ref));
  if (added) {
    lane->second.first = enter_index(ref);
    if (state.lanes.size() == 1) {
      ++waiting_jobs_;
      queues_.count_waiting(state.queue, state.job->priority, 1);
      starvation_.begin_wait(*state.job, state.max_wait, std::exchange(state.overtaken, kNever));
    }
  } else {
    state.tasks[lane->second.last].behind = ref.task;
  }
  lane->second.last = ref.task;
  count_ready(ref, unstarted(ref));
}

QueuedJob::LaneName TaskQueue::lane_of(TaskRef ref) const {
  return {shape_of(task(ref)), order_->follows_work() ? kNoTask : ref.task};
}

WaitingIndex::Handle TaskQueue::enter_index(TaskRef ref) {
  const OrderKey key{rank(ref), progress_of(ref).sequence, jobs_[ref.job].tier()};
  return queues_[queue_of(ref)].ready.insert(shape_of(task(ref)), key,
                                             (std::uint64_t{ref.job} << 32) | ref.task);
}

void TaskQueue::leave_lane(TaskRef ref) {
  QueuedJob& state = jobs_[ref.job];
  const auto lane = state.lanes.find(lane_of(ref));
  queues_[state.queue].ready.erase(lane->second.first);
  if (order_->plans()) state.ready_paths.erase(state.ready_paths.find(state.tasks[ref.task].path));
  if (const TaskIndex behind = state.tasks[ref.task].behind; behind != kNoTask) {
    lane->second.first = enter_index({ref.job, behind});
  } else {
    state.lanes.erase(lane);
    if (!state.lanes.empty()) return;
    --waiting_jobs_;
    queues_.count_waiting(state.queue, state.job->priority, -1);
    starvation_.end_wait(*state.job);
    state.starving = false;
  }
}

// The sums are reset whenever they must be zero, so that rounding never breaks a tie between idle clusters.

void TaskQueue::count_ready(TaskRef ref, std::int32_t change) {
  ready_instances_ += change;
  ready_demand_ = ready_instances_ > 0 ? ready_demand_ + to_amounts(task(ref).demand) * change : Amounts{};
  queues_[queue_of(ref)].ready_demand += to_amounts(task(ref).demand) * change;
}

void TaskQueue::count_unstarted(TaskRef ref, std::int32_t change) {
  queues_[queue_of(ref)].unstarted_demand += to_amounts(task(ref).demand) * change;
}

void TaskQueue::forget(std::uint32_t job) {
  FairQueues::Queue& queue = queues_[jobs_[job].queue];
  if (--queue.jobs == 0) queue.ready_demand = queue.unstarted_demand = {};
  gang_jobs_ -= jobs_[job].has_gang ? 1 : 0;
  picky_jobs_ -= jobs_[job].picky ? 1 : 0;
  number_of_.erase(jobs_[job].job->id);
  jobs_[job].job.reset();
  jobs_.release(job);
  if (jobs_.size() == 0) unstarted_work_ = {};
}

void TaskQueue::rerank(std::uint32_t job) {
  QueuedJob& state = jobs_[job];
  if (order_->plans()) state.ranked_work = dominant_share(state.unstarted_work, capacity_);
  std::optional<double> latest;
  for (const auto& [name, lane] : state.lanes) {
    if (!latest || order_->plans()) latest = rank(ref_at({state.queue, lane.first}));
    queues_[state.queue].ready.set_rank(lane.first, *latest);
  }
}

}  // namespace fedsched
