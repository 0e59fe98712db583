#include "local/queue/task_picker.hpp"

#include <algorithm>

#include "local/queue/ready_tasks.hpp"

namespace fedsched {

TaskRef TaskPicker::task_at(FairQueues::Entry entry) const {
  return ReadyTasks::task_at(queues_[entry.queue].ready, entry.handle);
}

std::int32_t TaskPicker::within_quota(TaskRef ref, std::int32_t most) const {
  const FairQueues::Queue& queue = queues_[jobs_.queue_of(ref)];
  if (!queue.has_quota()) return most;
  Resources headroom = queue.headroom();
  // Quota that comes free is saved up for a task of a higher tier, or small ones would take it for ever.
  if (const TaskRef first = task_at({jobs_.queue_of(ref), queue.ready.front()});
      jobs_[first.job].tier() < jobs_[ref.job].tier()) {
    headroom = most_of(headroom - jobs_.task(first).demand * jobs_.unit(first), {});
  }
  return static_cast<std::int32_t>(times_within(jobs_.task(ref).demand, headroom, most));
}

Verdict TaskPicker::quota_verdict(TaskRef ref) const {
  return over_quota(ref) ? Verdict::kSkipShape : Verdict::kTake;
}

std::int32_t TaskPicker::placement_size(TaskRef ref) const {
  const QueuedJob& state = jobs_[ref.job];
  if (jobs_.task(ref).gang) return jobs_.unstarted(ref);
  if (state.tasks[ref.task].probing) return 1;
  return queues_.fair_count(state.queue, state.tier(), jobs_.task(ref).demand,
                            within_quota(ref, state.tasks[ref.task].in_range));
}

bool TaskPicker::any_fits(const Resources& room) const {
  const auto find = [&](FairQueues::Number queue) {
    return queues_[queue].ready.first([&](const Resources& demand) { return demand.fits_in(room); },
                                      [](WaitingIndex::Handle /*handle*/) { return true; });
  };
  return queues_.first(find).has_value();
}

std::optional<TaskRef> TaskPicker::head() const {
  const auto first = queues_.first([&](FairQueues::Number number) -> std::optional<WaitingIndex::Handle> {
    const FairQueues::Queue& queue = queues_[number];
    if (!queue.has_quota() || jobs_.starves(task_at({number, queue.ready.front()})))
      return queue.ready.front();
    return queue.ready.first_judged(
        [&](const Resources& demand) { return demand.fits_in(queue.headroom()); },
        [&](WaitingIndex::Handle handle) { return quota_verdict(task_at({number, handle})); });
  });
  return first ? std::optional(task_at(*first)) : std::nullopt;
}

std::optional<TaskRef> TaskPicker::next(const Frontier& rooms, const Amounts& idle, const Filter& filter) {
  const auto both = [&](TaskRef ref) {
    const Verdict quota = quota_verdict(ref);
    return quota == Verdict::kTake && filter ? filter(ref) : quota;
  };
  const auto fits = [&](const Resources& demand) { return rooms.holds(demand); };
  const auto first = queues_.first([&](FairQueues::Number number) {
    const WaitingIndex& ready = queues_[number].ready;
    if (!filter && !queues_[number].has_quota())
      return ready.first(fits, [](WaitingIndex::Handle /*handle*/) { return true; });
    return ready.first_judged(fits,
                              [&](WaitingIndex::Handle handle) { return both(task_at({number, handle})); });
  });
  if (!first) return std::nullopt;
  return ranker_.chooses() ? choose(*first, rooms, idle, both) : task_at(*first);
}

TaskRef TaskPicker::choose(FairQueues::Entry first, const Frontier& rooms, const Amounts& idle,
                           const Filter& filter) {
  const WaitingIndex& ready = queues_[first.queue].ready;
  const Tier tier = ready.key(first.handle).tier;
  heads_.assign(1, first.handle);
  ready.for_each_head([&](const Resources& demand) { return rooms.holds(demand); },
                      [&](WaitingIndex::Handle head) {
                        if (head != first.handle && ready.key(head).tier == tier &&
                            filter(task_at({first.queue, head})) == Verdict::kTake)
                          heads_.push_back(head);
                      });
  std::ranges::sort(heads_, std::less<>(), [&](WaitingIndex::Handle head) { return ready.key(head); });
  candidates_.clear();
  for (const WaitingIndex::Handle head : heads_) {
    const TaskRef ref = task_at({first.queue, head});
    candidates_.push_back({ranker_.facts(ref), to_seconds(ranker_.now() - jobs_.job(ref).submit)});
  }
  return task_at({first.queue, heads_.at(ranker_.order().choose(candidates_, idle))});
}

bool TaskPicker::protects(TaskRef head, TaskRef other) const {
  const QueuedJob& first = jobs_[head.job];
  const QueuedJob& second = jobs_[other.job];
  return first.tier() != second.tier() || first.queue != second.queue ||
         (ranker_.order().reserves() && head != other);
}

}  // namespace fedsched
