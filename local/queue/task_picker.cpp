#include "local/queue/task_picker.hpp"

#include <algorithm>
#include <cmath>

namespace fedsched {

std::int32_t TaskPicker::times_allowed(TaskRef ref, const Resources& demand, std::int32_t most) const {
  const FairQueues::Queue& queue = queues_[jobs_.queue_of(ref)];
  Resources taken = queue.all.used + queue.all.promised;
  Resources firm = queue.firm.used + queue.firm.promised;
  // Quota that comes free is saved up for a task of a higher tier, or small ones would take it for ever.
  if (const auto front = line_.front(jobs_.queue_of(ref));
      front && line_[*front].key.tier < jobs_[ref.job].tier()) {
    const TaskRef first = ready_.task_at(*front);
    const Resources saved = jobs_.unit_at(first).demand();
    taken += saved;
    if (jobs_[first.job].firm) firm += saved;
  }
  const std::int64_t count = times_in_quota(demand, queue.terms.allowance, taken, most);
  return static_cast<std::int32_t>(
      jobs_[ref.job].firm ? times_in_quota(demand, queue.terms.firm_allowance, firm, count) : count);
}

bool TaskPicker::is_allowed(JobHandle job, const Resources& demand) const {
  const FairQueues::Queue& queue = queues_[jobs_[job].queue];
  return times_in_quota(demand, queue.terms.allowance, queue.all.used, 1) > 0 &&
         (!jobs_[job].firm || times_in_quota(demand, queue.terms.firm_allowance, queue.firm.used, 1) > 0);
}

std::int32_t TaskPicker::placement_size(TaskRef ref) const {
  if (jobs_.task(ref).gang) return jobs_.unstarted(ref);
  if (jobs_.progress(ref).probing) return 1;
  return fair_count(ref, within_quota(ref, jobs_.progress(ref).in_range));
}

std::int32_t TaskPicker::fair_count(TaskRef ref, std::int32_t most) const {
  const QueueId own = jobs_.queue_of(ref);
  const QueueShares& shares = queues_.shares();
  // A queue with a lower share has been passed over, so nothing of it fits.
  for (const QueueId other : shares.from(own)) {
    const std::optional<WaitingLine::Handle> front = other != own ? line_.front(other) : std::nullopt;
    if (!front || line_[*front].key.tier > jobs_[ref.job].tier()) continue;
    const double lead = shares[other] - shares[own] + (kShareTolerance / queues_[own].terms.weight);
    const double count = std::floor(lead / queues_.share_of(own, jobs_.task(ref).demand));
    return count > 1 ? static_cast<std::int32_t>(std::min<double>(count, most)) : 1;
  }
  return most;
}

bool TaskPicker::any_fits(const Resources& room) const {
  return line_
      .first([&](const Resources& demand) { return demand.fits_in(room) ? kNever : kNoRoom; },
             [](WaitingLine::Handle /*handle*/) { return kNever; },
             [](WaitingLine::Handle /*handle*/) { return true; })
      .has_value();
}

void TaskPicker::find_heads(std::vector<TaskRef>& heads) const {
  const auto admits = [&](WaitingLine::Handle handle) {
    return is_starving(line_[handle].key.tier) || !over_quota(ready_.task_at(handle));
  };
  line_.find_heads(ranker_.oldest_leads(), admits, handles_);
  heads.clear();
  for (const WaitingLine::Handle handle : handles_) heads.push_back(ready_.task_at(handle));
}

std::optional<TaskRef> TaskPicker::next(const WindowBound& bound, const Amounts& idle, const Window& window) {
  const std::optional<WaitingLine::Handle> first = line_.first(
      bound, [&](WaitingLine::Handle handle) { return window(ready_.task_at(handle)); },
      [&](WaitingLine::Handle handle) { return !over_quota(ready_.task_at(handle)); });
  if (!first) return std::nullopt;
  return ranker_.chooses() ? choose(*first, bound, idle, window) : ready_.task_at(*first);
}

TaskRef TaskPicker::choose(WaitingLine::Handle first, const WindowBound& bound, const Amounts& idle,
                           const Window& window) {
  handles_.assign(1, first);
  const auto consider = [&](std::uint64_t item) {
    const auto handle = static_cast<WaitingLine::Handle>(item);
    const TaskRef ref = ready_.task_at(handle);
    if (handle != first && line_[handle].key.tier == line_[first].key.tier && !over_quota(ref) &&
        line_[handle].length <= window(ref))
      handles_.push_back(handle);
  };
  for (const PoolId pool : line_.pools()) {
    if (const WaitingLine::Section* const section = line_.section(pool, line_[first].queue))
      section->by_rank.for_each_head(bound, consider);
  }
  std::ranges::sort(handles_, std::less<>(), [&](WaitingLine::Handle handle) { return line_[handle].key; });
  candidates_.clear();
  for (const WaitingLine::Handle handle : handles_) {
    const TaskRef ref = ready_.task_at(handle);
    // Live, the submission is on another host's clock.
    const Time age = std::max<Time>(ranker_.now() - jobs_.job(ref).submit, 0);
    candidates_.push_back({ranker_.facts(ref), to_seconds(age)});
  }
  return ready_.task_at(handles_.at(ranker_.order().choose(candidates_, idle)));
}

bool TaskPicker::wants_reservation(TaskRef head) const {
  // Under the default limit, a starving job needs none while its instances keep starting.
  constexpr Time kLongestPause = 60 * kSecond;
  const QueuedJob& job = jobs_[head.job];
  const bool is_under_way = job.paced && job.started && ranker_.now() - job.last_start < kLongestPause;
  return jobs_.progress(head).reserves || job.reserved || (job.starving && !is_under_way);
}

bool TaskPicker::protects(TaskRef head, TaskRef other) const {
  const QueuedJob& first = jobs_[head.job];
  const QueuedJob& second = jobs_[other.job];
  return (first.job->priority > second.job->priority || first.queue != second.queue ||
          wants_reservation(head)) &&
         line_.precedes(ready_.entry_of(head), ready_.entry_of(other), ranker_.oldest_leads());
}

}  // namespace fedsched
