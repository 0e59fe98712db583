#include "local/queue/queued_jobs.hpp"

#include <algorithm>
#include <utility>

#include "common/base/error.hpp"
#include "common/model/elastic.hpp"

namespace fedsched {

JobHandle QueuedJobs::add(const Assign& assign, std::span<const std::int32_t> running) {
  require(!handles_.contains(assign.job->id), "a job is assigned to a cluster once");
  const JobHandle handle = handles_[assign.job->id] = jobs_.acquire();
  QueuedJob& state = jobs_[handle];
  state.job = assign.job;
  state.fixed_until = assign.fixed_until;
  if (assign.fixed_until > 0) {
    state.job = state.own_copy = std::make_shared<Job>(*assign.job);
    keep_on_fixed_nodes(*state.own_copy);
  }
  state.max_wait = assign.max_wait;
  state.overtaken = assign.overtaken;
  state.paced = assign.standing.paced;
  state.starving = assign.standing.starving;
  state.reserved = assign.standing.reserved;
  state.preemptible = assign.standing.preemptible;
  state.firm = assign.standing.firm;
  state.resumes = assign.standing.resumes;
  state.promised = kNever;
  const std::vector<InstanceRange>& remaining = assign.remaining;
  const std::vector<Task>& tasks = state.job->tasks;
  const std::vector<Time> lengths = expected_run_times(*state.job, assign.standing.predicted);
  const std::vector<Time> paths = paths_to_end(*state.job, lengths);
  state.children = children_of(*state.job);
  state.later_ranges.assign(remaining.begin(), remaining.end());
  state.unfinished_tasks = 0;
  state.started = false;
  state.last_start = 0;
  state.started_paths_end = 0;
  state.unstarted_work = {};
  state.tasks.clear();
  for (TaskIndex i = 0; i < tasks.size(); ++i) {
    const std::int32_t whole = remaining.empty() && running.empty() ? tasks[i].instances : 0;
    state.tasks.push_back(
        {.unstarted = whole, .in_range = whole, .expected = lengths[i], .path = to_seconds(paths[i])});
  }
  find_gangs(state);
  for (const InstanceRange& range : remaining) state.tasks.at(range.task).unstarted += range.count;
  for (TaskIndex i = 0; i < tasks.size(); ++i) count_new_task({handle, i}, running.empty() ? 0 : running[i]);
  unstarted_work_ += state.unstarted_work;
  return handle;
}

void QueuedJobs::allow_burst(JobHandle handle) {
  QueuedJob& state = jobs_[handle];
  allow_elastic_nodes(*state.own_copy);
  state.fixed_until = 0;
  for (QueuedTask& task : state.tasks) task.kind = 0;
  gang_jobs_ -= state.has_gang ? 1 : 0;
  find_gangs(state);
}

void QueuedJobs::find_gangs(QueuedJob& state) {
  const Job& job = *state.job;
  state.has_gang = std::ranges::any_of(job.tasks, &Task::is_in_gang);
  gang_jobs_ += state.has_gang ? 1 : 0;
  state.gangs.clear();
  const auto is_plain = [](const Task& task) { return task.selector.empty(); };
  if (!state.has_gang && !state.firm && std::ranges::all_of(job.tasks, is_plain)) return;
  for (const Members& members : start_groups(job)) {
    // A firm task has other limits than one that is otherwise like it.
    const std::uint32_t kind = unit_of(job, members).kind() ^ (state.firm ? 0x2a2a2a2aU : 0);
    for (const TaskIndex member : members) {
      state.tasks[member].kind = kind;
      if (members.size() > 1) state.tasks[member].gang = static_cast<TaskIndex>(state.gangs.size());
    }
    if (members.size() > 1) state.gangs.push_back(members);
  }
}

Unit QueuedJobs::unit_at(TaskRef ref) const {
  Unit whole;
  if (!has_partners(ref)) {
    whole.parts.push_back({&task(ref), unit(ref)});
    return whole;
  }
  for (const TaskIndex member : jobs_[ref.job].gangs[progress(ref).gang]) {
    if (const TaskRef each{ref.job, member}; unstarted(each) > 0)
      whole.parts.push_back({&task(each), unstarted(each)});
  }
  return whole;
}

Time QueuedJobs::longest_member(TaskRef ref) const {
  Time longest = 0;
  for (const TaskIndex member : jobs_[ref.job].gangs[progress(ref).gang])
    longest = std::max(longest, expected({ref.job, member}));
  return longest;
}

bool QueuedJobs::is_running(JobHandle handle) const {
  return std::ranges::any_of(jobs_[handle].tasks, [](const QueuedTask& task) {
    return task.unfinished > task.unstarted + task.deferred;
  });
}

void QueuedJobs::count_new_task(TaskRef ref, std::int32_t running) {
  QueuedJob& state = jobs_[ref.job];
  QueuedTask& counts = state.tasks[ref.task];
  counts.unfinished = counts.unstarted + running;
  if (counts.unfinished == 0) return;
  ++state.unfinished_tasks;
  state.started |= running > 0;
  state.unstarted_work += work_of(ref, counts.unstarted);
  for (const TaskIndex child : state.children[ref.task]) ++state.tasks[child].parents_left;
  if (counts.unstarted > counts.in_range) begin_next_range(ref);
  counts.deferred = std::clamp(counts.unfinished - task(ref).parallelism, 0, counts.unstarted);
  counts.unstarted -= counts.deferred;
  counts.in_range = std::min(counts.in_range, counts.unstarted);
}

void QueuedJobs::erase(JobHandle handle) {
  QueuedJob& state = jobs_[handle];
  gang_jobs_ -= state.has_gang ? 1 : 0;
  handles_.erase(state.job->id);
  state.job.reset();
  state.own_copy.reset();
  jobs_.release(handle);
  // Rounding errors must never break a tie between idle clusters.
  if (jobs_.size() == 0) unstarted_work_ = {};
}

std::optional<JobHandle> QueuedJobs::find(JobId id) const {
  const auto found = handles_.find(id);
  return found == handles_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<JobId> QueuedJobs::ids() const {
  std::vector<JobId> result;
  result.reserve(handles_.size());
  for (const auto& [id, handle] : handles_) result.push_back(id);
  std::ranges::sort(result);
  return result;
}

std::vector<std::string> QueuedJobs::parents_left(TaskRef ref) const {
  std::vector<std::string> names;
  for (const TaskIndex parent : task(ref).after) {
    if (progress({ref.job, parent}).unfinished > 0) names.push_back(job(ref).tasks[parent].name);
  }
  return names;
}

std::vector<InstanceRange> QueuedJobs::unstarted_ranges(JobHandle handle) const {
  const QueuedJob& state = jobs_[handle];
  std::vector<InstanceRange> ranges = state.later_ranges;
  for (TaskIndex i = 0; i < state.tasks.size(); ++i) {
    if (state.tasks[i].in_range > 0)
      ranges.push_back({i, state.tasks[i].next_instance, state.tasks[i].in_range, state.tasks[i].history});
  }
  return ranges;
}

void QueuedJobs::take_instances(TaskRef ref, std::int32_t count) {
  QueuedTask& counts = progress(ref);
  counts.unstarted -= count;
  counts.next_instance += count;
  counts.in_range -= count;
  if (counts.in_range == 0 && counts.unstarted > 0) begin_next_range(ref);
}

void QueuedJobs::return_instances(JobHandle handle, const InstanceRange& range) {
  const TaskRef ref{handle, range.task};
  std::vector<InstanceRange>& later = jobs_[handle].later_ranges;
  later.insert(std::ranges::lower_bound(later, range), range);
  if (unstarted(ref) == 0) begin_next_range(ref);
  progress(ref).unstarted += range.count;
}

void QueuedJobs::begin_next_range(TaskRef ref) {
  std::vector<InstanceRange>& later = jobs_[ref.job].later_ranges;
  const auto range = std::ranges::lower_bound(later, ref.task, {}, &InstanceRange::task);
  progress(ref).next_instance = range->first;
  progress(ref).in_range = range->count;
  progress(ref).history = range->history;
  later.erase(range);
}

void QueuedJobs::change_work(JobHandle handle, const Amounts& change) {
  jobs_[handle].unstarted_work = at_least_zero(jobs_[handle].unstarted_work + change);
  unstarted_work_ = at_least_zero(unstarted_work_ + change);
}

}  // namespace fedsched
