#include "local/queue/ready_tasks.hpp"

#include <algorithm>
#include <utility>

namespace fedsched {

std::optional<TaskRef> ReadyTasks::first_of(JobHandle job) const {
  const QueuedJob& state = jobs_[job];
  if (state.lanes.empty()) return std::nullopt;
  const auto lane = std::ranges::min_element(state.lanes, std::less<>(), [&](const auto& each) {
    return queues_[state.queue].ready.key(each.second.first);
  });
  return first_in(state, lane->second);
}

void ReadyTasks::for_each(const std::function<void(TaskRef)>& visit) const {
  for (const auto& [id, job] : jobs_.handles()) {
    const QueuedJob& state = jobs_[job];
    for (const auto& [key, lane] : state.lanes) {
      for (TaskIndex task = first_in(state, lane).task; task != kNoTask;
           task = state.tasks[task].next_in_lane)
        visit({job, task});
    }
  }
}

void ReadyTasks::insert(TaskRef ref) {
  jobs_.progress(ref).sequence = next_sequence_++;
  reinsert(ref);
}

void ReadyTasks::reinsert(TaskRef ref) {
  QueuedJob& state = jobs_[ref.job];
  state.tasks[ref.task].next_in_lane = kNoTask;
  ranker_.note_ready(ref);
  const auto [lane, added] = state.lanes.try_emplace(lane_of(ref));
  if (added) {
    lane->second.first = enter_index(ref);
    if (state.lanes.size() == 1) {
      ++job_count_;
      queues_.count_waiting(state.queue, state.job->priority, 1);
      starvation_.begin_wait(*state.job, state.max_wait, std::exchange(state.overtaken, kNever));
    }
  } else {
    state.tasks[lane->second.last].next_in_lane = ref.task;
  }
  lane->second.last = ref.task;
  add_instances(ref, jobs_.unstarted(ref));
}

void ReadyTasks::add_instances(TaskRef ref, std::int32_t count) {
  const Amounts change = to_amounts(jobs_.task(ref).demand) * count;
  instances_ += count;
  // Rounding errors must never break a tie between idle clusters.
  demand_ = instances_ > 0 ? demand_ + change : Amounts{};
  queues_[jobs_.queue_of(ref)].ready_demand += change;
}

void ReadyTasks::note_start(Time now, TaskRef ref, std::int32_t count) {
  if (jobs_.unstarted(ref) == 0) leave_lane(ref);
  add_instances(ref, -count);
  starvation_.note_start(now, jobs_.job(ref).submit);
}

void ReadyTasks::erase_job(JobHandle job) {
  const QueuedJob& state = jobs_[job];
  while (!state.lanes.empty()) {
    const TaskRef ref = first_in(state, state.lanes.begin()->second);
    add_instances(ref, -jobs_.unstarted(ref));
    leave_lane(ref);
  }
}

void ReadyTasks::rerank(JobHandle job) {
  const QueuedJob& state = jobs_[job];
  ranker_.note_rerank(job);
  std::optional<double> rank;
  for (const auto& [key, lane] : state.lanes) {
    if (!rank || ranker_.plans()) rank = ranker_.rank(first_in(state, lane));
    queues_[state.queue].ready.set_rank(lane.first, *rank);
  }
}

void ReadyTasks::promote_starving(Time now) {
  while (starvation_.next_due() <= now) {
    QueuedJob& state = jobs_[jobs_.handles().at(starvation_.pop_due())];
    state.starving = true;
    for (const auto& [key, lane] : state.lanes) queues_[state.queue].ready.set_tier(lane.first, state.tier());
  }
}

QueuedJob::LaneKey ReadyTasks::lane_of(TaskRef ref) const {
  return {shape_of(jobs_.task(ref)), ranker_.follows_work() ? kNoTask : ref.task};
}

WaitingIndex::Handle ReadyTasks::enter_index(TaskRef ref) {
  const OrderKey key{ranker_.rank(ref), jobs_.progress(ref).sequence, jobs_[ref.job].tier()};
  return queues_[jobs_.queue_of(ref)].ready.insert(shape_of(jobs_.task(ref)), key,
                                                   (std::uint64_t{ref.job} << 32) | ref.task);
}

void ReadyTasks::leave_lane(TaskRef ref) {
  QueuedJob& state = jobs_[ref.job];
  const auto lane = state.lanes.find(lane_of(ref));
  queues_[state.queue].ready.erase(lane->second.first);
  ranker_.note_not_ready(ref);
  if (const TaskIndex next = state.tasks[ref.task].next_in_lane; next != kNoTask) {
    lane->second.first = enter_index({ref.job, next});
    return;
  }
  state.lanes.erase(lane);
  if (!state.lanes.empty()) return;
  --job_count_;
  queues_.count_waiting(state.queue, state.job->priority, -1);
  starvation_.end_wait(*state.job);
  state.starving = false;
}

}  // namespace fedsched
