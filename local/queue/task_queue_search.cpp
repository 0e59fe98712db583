// The part of TaskQueue that only looks: which task is next, and how the queues stand.
#include <algorithm>

#include "local/queue/task_queue.hpp"

namespace fedsched {

std::int32_t TaskQueue::within_quota(TaskRef ref, std::int32_t most) const {
  const FairQueues::Queue& queue = queues_[queue_of(ref)];
  if (!queue.has_quota()) return most;
  Resources headroom = queue.headroom();
  // Quota that comes free is saved up for a task of a higher tier, or small ones would take it for ever.
  if (const TaskRef first = ref_at({queue_of(ref), queue.ready.front()});
      jobs_[first.job].tier() < jobs_[ref.job].tier()) {
    headroom = most_of(headroom - task(first).demand * unit(first), {});
  }
  return static_cast<std::int32_t>(times_within(task(ref).demand, headroom, most));
}

Verdict TaskQueue::judge_quota(TaskRef ref) const {
  return over_quota(ref) ? Verdict::kNoneOfItsShape : Verdict::kTake;
}

std::int32_t TaskQueue::turn_size(TaskRef ref) const {
  const QueuedJob& state = jobs_[ref.job];
  if (task(ref).gang) return unstarted(ref);
  if (state.tasks[ref.task].scouting) return 1;
  return queues_.fair_turn(state.queue, state.tier(), task(ref).demand, within_quota(ref, in_range(ref)));
}

bool TaskQueue::has_ready_for(const Resources& room) const {
  const auto find = [&](FairQueues::Number queue) {
    return queues_[queue].ready.first([&](const Resources& demand) { return demand.fits_in(room); },
                                      [](WaitingIndex::Handle /*handle*/) { return true; });
  };
  return queues_.first(find).has_value();
}

std::optional<TaskRef> TaskQueue::head() const {
  const auto first = queues_.first([&](FairQueues::Number number) -> std::optional<WaitingIndex::Handle> {
    const FairQueues::Queue& queue = queues_[number];
    if (!queue.has_quota() || starves(ref_at({number, queue.ready.front()}))) return queue.ready.front();
    return queue.ready.first_judged(
        [&](const Resources& demand) { return demand.fits_in(queue.headroom()); },
        [&](WaitingIndex::Handle handle) { return judge_quota(ref_at({number, handle})); });
  });
  return first ? std::optional(ref_at(*first)) : std::nullopt;
}

std::optional<TaskRef> TaskQueue::next(const Frontier& rooms, const Amounts& idle, const Judge& judge) {
  const auto both = [&](TaskRef ref) {
    const Verdict quota = judge_quota(ref);
    return quota == Verdict::kTake && judge ? judge(ref) : quota;
  };
  const auto fits = [&](const Resources& demand) { return rooms.holds(demand); };
  const auto first = queues_.first([&](FairQueues::Number number) {
    const WaitingIndex& ready = queues_[number].ready;
    if (!judge && !queues_[number].has_quota())
      return ready.first(fits, [](WaitingIndex::Handle /*handle*/) { return true; });
    return ready.first_judged(fits,
                              [&](WaitingIndex::Handle handle) { return both(ref_at({number, handle})); });
  });
  if (!first) return std::nullopt;
  return chooses_ ? choose(*first, rooms, idle, both) : ref_at(*first);
}

TaskRef TaskQueue::choose(FairQueues::Entry first, const Frontier& rooms, const Amounts& idle,
                          const Judge& judge) {
  const WaitingIndex& ready = queues_[first.queue].ready;
  const Tier tier = ready.key(first.handle).tier;
  heads_.assign(1, first.handle);
  ready.for_each_head([&](const Resources& demand) { return rooms.holds(demand); },
                      [&](WaitingIndex::Handle head) {
                        if (head != first.handle && ready.key(head).tier == tier &&
                            judge(ref_at({first.queue, head})) == Verdict::kTake)
                          heads_.push_back(head);
                      });
  std::ranges::sort(heads_, std::less<>(), [&](WaitingIndex::Handle head) { return ready.key(head); });
  candidates_.clear();
  for (const WaitingIndex::Handle head : heads_) {
    const TaskRef ref = ref_at({first.queue, head});
    candidates_.push_back({facts(ref), to_seconds(now_ - job(ref).submit)});
  }
  return ref_at({first.queue, heads_.at(order_->choose(candidates_, idle))});
}

bool TaskQueue::protects(TaskRef head, TaskRef other) const {
  const QueuedJob& first = jobs_[head.job];
  const QueuedJob& second = jobs_[other.job];
  return first.tier() != second.tier() || first.queue != second.queue ||
         (order_->reserves() && head != other);
}

void TaskQueue::describe_queues(std::vector<QueueLoad>& loads) const {
  for (FairQueues::Number number = 0; number < queues_.size(); ++number) {
    const FairQueues::Queue& queue = queues_[number];
    if (queue.jobs == 0) continue;
    QueueLoad& load = loads.emplace_back();
    load.name = queue.terms.name;
    load.used = queue.used;
    load.unstarted = at_least_zero(queue.unstarted_demand);
    if (queue.ready.empty()) continue;
    const TaskRef first = ref_at({number, queue.ready.front()});
    load.waits = true;
    load.ready = at_least_zero(queue.ready_demand);
    load.lowest_priority =
        std::ranges::find_if(queue.waiting, [](const auto& jobs) { return jobs.second > 0; })->first;
    load.first_tier = jobs_[first.job].tier();
    load.first_job = job(first).id;
    load.first_need = to_amounts(task(first).demand) * unit(first);
  }
}

std::vector<JobId> TaskQueue::job_ids() const {
  std::vector<JobId> ids;
  ids.reserve(number_of_.size());
  for (const auto& [id, number] : number_of_) ids.push_back(id);
  std::ranges::sort(ids);
  return ids;
}

std::optional<TaskRef> TaskQueue::waiting_task(JobId id) const {
  const auto found = number_of_.find(id);
  if (found == number_of_.end()) return std::nullopt;
  const QueuedJob& state = jobs_[found->second];
  if (!state.lanes.empty()) {
    const auto lane = std::ranges::min_element(state.lanes, std::less<>(), [&](const auto& each) {
      return queues_[state.queue].ready.key(each.second.first);
    });
    return ref_at({state.queue, lane->second.first});
  }
  for (const TaskIndex task : topological_order(*state.job)) {
    if (state.tasks[task].unstarted > 0) return TaskRef{found->second, task};
  }
  return std::nullopt;
}

void TaskQueue::for_each_ready(const std::function<void(TaskRef)>& visit) const {
  for (const auto& [id, number] : number_of_) {
    const QueuedJob& state = jobs_[number];
    for (const auto& [name, lane] : state.lanes) {
      for (TaskIndex task = ref_at({state.queue, lane.first}).task; task != kNoTask;
           task = state.tasks[task].behind)
        visit({number, task});
    }
  }
}

std::vector<std::string> TaskQueue::parents_left(TaskRef ref) const {
  std::vector<std::string> names;
  for (const TaskIndex parent : task(ref).after) {
    if (jobs_[ref.job].tasks[parent].unfinished > 0) names.push_back(job(ref).tasks[parent].name);
  }
  return names;
}

}  // namespace fedsched
