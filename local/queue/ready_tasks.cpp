#include "local/queue/ready_tasks.hpp"

#include <algorithm>
#include <utility>

namespace fedsched {
namespace {

/// Jobs that have run go before all that have not, the oldest of them first. No two numbers may be equal.
std::uint64_t sequence_of(const Job& job, bool has_run, std::uint64_t number) {
  constexpr std::uint64_t kNotRun = std::uint64_t{1} << 63;
  constexpr int kTieBits = 23;
  return has_run ? (whole_of(job.id) << kTieBits) | (number % (1 << kTieBits)) : kNotRun | number;
}

}  // namespace

std::optional<TaskRef> ReadyTasks::first_of(JobHandle job) const {
  const QueuedJob& state = jobs_[job];
  if (state.lanes.empty()) return std::nullopt;
  const auto lane = std::ranges::min_element(state.lanes, std::less<>(), [&](const auto& each) {
    return each.second.stuck ? OrderKey{0, 0, kLastTier} : line_[each.second.entry].key;
  });
  return TaskRef{job, lane->second.first};
}

void ReadyTasks::insert(TaskRef ref) {
  jobs_.progress(ref).sequence = sequence_of(jobs_.job(ref), jobs_[ref.job].resumes, ++next_sequence_);
  reinsert(ref);
}

void ReadyTasks::reinsert(TaskRef ref) {
  QueuedJob& state = jobs_[ref.job];
  // A task that was running when the agent started has never been in the line.
  if (std::uint64_t& sequence = state.tasks[ref.task].sequence; sequence == 0)
    sequence = sequence_of(*state.job, /*has_run=*/true, ++next_sequence_);
  state.tasks[ref.task].next_in_lane = kNoTask;
  ranker_.note_ready(ref);
  if (state.lanes.empty()) {
    ++job_count_;
    StarvationTracker::Limit limit{state.max_wait};
    if (state.paced)
      limit.share = dominant_share(jobs_.task(ref).demand, nodes_.total_capacity()) * jobs_.unstarted(ref);
    if (state.starving) limit = {};  // the global agent has let it through
    starvation_.begin_wait(*state.job, limit, std::exchange(state.overtaken, kNever));
  }
  const auto [entry, added] = state.lanes.try_emplace(lane_of(ref));
  Lane& lane = entry->second;
  if (added) {
    lane = {.first = ref.task, .stuck = is_stuck(ref)};
    file(ref.job, lane);
  } else {
    state.tasks[lane.last].next_in_lane = ref.task;
  }
  lane.last = ref.task;
  add_instances(ref, jobs_.unstarted(ref));
}

void ReadyTasks::add_instances(TaskRef ref, std::int32_t count) {
  instances_ += count;
  if (stuck_.empty() || !jobs_[ref.job].lanes.at(lane_of(ref)).stuck) count_demand(ref, count);
}

void ReadyTasks::count_demand(TaskRef ref, std::int32_t count) {
  const Task& task = jobs_.task(ref);
  const Amounts change = to_amounts(task.demand) * count;
  if (task.is_in_gang()) {
    gang_demand_ += task.demand * count;
  } else {
    other_demand_ += change;
  }
  queues_.count(jobs_[ref.job], &Consumption::ready, change);
  if (instances_ == 0) other_demand_ = {};  // rounding errors must never break a tie between idle clusters
}

void ReadyTasks::note_start(Time now, TaskRef ref, std::int32_t count) {
  add_instances(ref, -count);
  if (jobs_.unstarted(ref) == 0) leave_lane(ref);
  starvation_.note_start(now, jobs_.job(ref).submit);
}

void ReadyTasks::note_length(TaskRef ref) {
  Lane& lane = jobs_[ref.job].lanes.at(lane_of(ref));
  if (lane.first == ref.task) refile(ref.job, lane);
}

void ReadyTasks::refile(JobHandle job, Lane& lane) {
  if (lane.stuck) return;
  WaitingLine::Entry entry = line_[lane.entry];
  entry.key.tier = jobs_[job].tier();
  entry.length = jobs_.length({job, lane.first});
  queues_.change(entry.queue);
  line_.erase(lane.entry);
  lane.entry = line_.insert(entry);
}

void ReadyTasks::erase_job(JobHandle job) {
  const QueuedJob& state = jobs_[job];
  while (!state.lanes.empty()) {
    const TaskRef ref{job, state.lanes.begin()->second.first};
    add_instances(ref, -jobs_.unstarted(ref));
    leave_lane(ref);
  }
}

void ReadyTasks::reshape(JobHandle job, const std::function<void()>& change) {
  QueuedJob& state = jobs_[job];
  std::vector<TaskIndex> ready;
  for (const auto& [key, lane] : state.lanes) {
    for (TaskIndex task = lane.first; task != kNoTask; task = state.tasks[task].next_in_lane)
      ready.push_back(task);
  }
  const bool starving = state.starving;
  if (!ready.empty()) state.overtaken = overtaken_at(state.job->id);
  erase_job(job);
  change();
  state.starving = starving;
  for (const TaskIndex task : ready) reinsert({job, task});
}

void ReadyTasks::rerank(JobHandle job) {
  ranker_.note_rerank(job);
  std::optional<double> rank;
  for (const auto& [key, lane] : jobs_[job].lanes) {
    if (lane.stuck) continue;
    if (!rank || key.second != kNoTask) rank = ranker_.rank({job, lane.first});
    line_.set_rank(lane.entry, *rank);
  }
}

void ReadyTasks::advance(Time now) {
  if (std::exchange(service_changes_, nodes_.service_changes()) != nodes_.service_changes()) review_stuck();
  while (starvation_.next_due() <= now) {
    const JobHandle job = jobs_.handles().at(starvation_.pop_due(now));
    jobs_[job].starving = true;
    for (auto& [key, lane] : jobs_[job].lanes) refile(job, lane);
  }
}

bool ReadyTasks::is_stuck(TaskRef ref) {
  if (nodes_.service_changes() == 0) return false;
  const Task& task = jobs_.task(ref);
  const auto [shape, is_new] = stuck_shapes_.try_emplace(jobs_.shape(ref));
  if (is_new) shape->second = !nodes_.could_hold(task, task.unit());
  return shape->second;
}

void ReadyTasks::review_stuck() {
  stuck_shapes_.clear();
  for (const auto& [id, job] : jobs_.handles()) {  // nothing below depends on the hash order
    for (auto& [key, lane] : jobs_[job].lanes) {
      if (is_stuck({job, lane.first}) == lane.stuck) continue;
      unfile(job, lane);
      lane.stuck = !lane.stuck;
      file(job, lane);
      for (TaskIndex task = lane.first; task != kNoTask; task = jobs_[job].tasks[task].next_in_lane)
        count_demand({job, task}, (lane.stuck ? -1 : 1) * jobs_.unstarted({job, task}));
    }
  }
}

QueuedJob::LaneKey ReadyTasks::lane_of(TaskRef ref) const {
  const bool is_shared = ranker_.reranking() == Reranking::kWithWork && !jobs_.has_partners(ref);
  return {jobs_.shape(ref), is_shared ? kNoTask : ref.task};
}

void ReadyTasks::file(JobHandle job, Lane& lane) {
  const QueuedJob& state = jobs_[job];
  if (lane.stuck) {
    ++stuck_[state.job->id];
    return;
  }
  const TaskRef ref{job, lane.first};
  const QueuedTask& task = jobs_.progress(ref);
  ++arrivals_;
  lane.entry = line_.insert({task.pool,
                             state.queue,
                             jobs_.shape(ref),
                             {ranker_.rank(ref), task.sequence, state.tier()},
                             jobs_.length(ref),
                             whole_of(state.job->id),
                             (std::uint64_t{job} << 32) | ref.task});
  queues_.count_waiting(state.queue, state.job->priority, 1);
}

void ReadyTasks::unfile(JobHandle job, const Lane& lane) {
  const QueuedJob& state = jobs_[job];
  if (!lane.stuck) {
    line_.erase(lane.entry);
    queues_.count_waiting(state.queue, state.job->priority, -1);
  } else if (--stuck_[state.job->id] == 0) {
    stuck_.erase(state.job->id);
  }
}

void ReadyTasks::leave_lane(TaskRef ref) {
  QueuedJob& state = jobs_[ref.job];
  const auto entry = state.lanes.find(lane_of(ref));
  Lane& lane = entry->second;
  ranker_.note_not_ready(ref);
  if (lane.first != ref.task) {
    TaskIndex before = lane.first;
    while (state.tasks[before].next_in_lane != ref.task) before = state.tasks[before].next_in_lane;
    state.tasks[before].next_in_lane = state.tasks[ref.task].next_in_lane;
    if (lane.last == ref.task) lane.last = before;
    return;
  }
  unfile(ref.job, lane);
  lane.first = state.tasks[ref.task].next_in_lane;
  if (lane.first != kNoTask) {
    file(ref.job, lane);
    return;
  }
  state.lanes.erase(entry);
  if (!state.lanes.empty()) return;
  --job_count_;
  starvation_.end_wait(*state.job);
  state.starving = false;
}

}  // namespace fedsched
