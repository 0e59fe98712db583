#include "local/preemption/local_preemptor.hpp"

#include "common/model/pieces.hpp"

namespace fedsched {

std::optional<TaskRef> LocalPreemptor::find_waiting(Time now, const Contender& contender) const {
  const QueuedJobs& jobs = queue_.jobs();
  const std::optional<JobHandle> job = jobs.find(contender.job->id);
  if (!job || contender.task >= jobs[*job].tasks.size()) return std::nullopt;
  const TaskRef ref{*job, contender.task};
  const bool is_ready = jobs.progress(ref).parents_left == 0 && jobs.task(ref).not_before <= now;
  return is_ready && jobs.unstarted(ref) > promises_.instances_of(ref) ? std::optional(ref) : std::nullopt;
}

NodePool LocalPreemptor::nodes_afterwards(Time now) const {
  NodePool later = nodes_.for_planning();
  const Launches& launches = launches_.table();
  for (LaunchId id = 0; id < launches.limit(); ++id) {
    if (launches[id].count == 0 || launches[id].gone_by <= now) continue;
    for (const Slot& slot : launches[id].launch.slots) later.release(slot, launches[id].demand);
  }
  for (const Promises::Promise& promise : promises_.all()) {
    TaskSlots slots = promise.slots;
    reserve_all(later, slots);
  }
  return later;
}

// A guarantee goes before the other queues' reservations. Otherwise a reservation holds as it does for any
// job.
std::vector<NodeId> LocalPreemptor::usable_nodes(const Contender& contender, const Unit& unit) const {
  const QueuedJobs& jobs = queue_.jobs();
  std::vector<bool> holds;
  for (const auto& [holder, time, is_pinned] : reservations_.all()) {
    const Job& other = jobs.job(holder);
    holds.push_back(!is_pinned && whole_of(other.id) != whole_of(contender.job->id) &&
                    jobs[holder.job].tier() <= contender.tier &&
                    (!contender.reclaims || other.queue == contender.job->queue));
  }
  std::vector<bool> suited;
  for (const NodeKind& kind : nodes_.kinds()) suited.push_back(suits(kind, unit));
  std::vector<NodeId> usable = nodes_.all();
  std::erase_if(usable, [&](NodeId node) {
    const std::int32_t reservation = reservations_.hold(node).reservation;
    return !suited[nodes_.kind_of(node)] || !nodes_.keeps_what_is_freed(node) ||
           (reservation != RoomGroup::kUnreserved && holds[static_cast<std::size_t>(reservation)]);
  });
  return usable;
}

std::optional<PreemptionPlan> LocalPreemptor::plan(Time now, const PreemptionTerms& terms,
                                                   Contender contender) {
  const std::optional<TaskRef> ref = find_waiting(now, contender);
  if (!ref && queue_.jobs().find(contender.job->id)) return std::nullopt;
  const Unit unit = ref ? queue_.jobs().unit_at(*ref) : units_of(*contender.job).front();
  if (ref)
    contender.units = std::min(contender.units, queue_.jobs().unstarted(*ref) - promises_.instances_of(*ref));
  return VictimSearch(nodes_afterwards(now), usable_nodes(contender, unit), launches_.table(),
                      Victims(now, queue_, launches_.table(), terms, contender), contender, unit)
      .run();
}

void LocalPreemptor::preempt(Time now, const Preempt& order, std::vector<Preemption>& preemptions) {
  const auto& [terms, contender] = order;
  const std::optional<TaskRef> ref = find_waiting(now, contender);
  if (!ref) return;
  std::optional<PreemptionPlan> chosen = plan(now, terms, contender);
  if (!chosen) return;

  const Job& job = queue_.jobs().job(*ref);
  const Time grace = terms.rules.grace_period;
  Promises::Promise promise{job.id, *ref, std::move(chosen->slots), now + grace + kLongestStop, {}};
  for (const Victim& victim : chosen->victims) {
    promise.victim = queue_.jobs().job(launches_[victim.launches.front()].ref).name;
    for (const LaunchId id : victim.launches) {
      launches_.mark_preempted(id, promise.lapses);
      preemptions.push_back({id, {whole_of(job.id), job.name, job.queue, victim.is_reclaimed, grace}});
    }
  }
  std::vector<Promises::Promise> promises;
  if (queue_.jobs().task(*ref).is_in_gang()) {
    promises.push_back(std::move(promise));
  } else {
    for (const TaskSlot& slot : std::exchange(promise.slots, {}))
      promises.emplace_back(promise).slots = {slot};
  }
  promises_.add(std::move(promises));
}

void LocalPreemptor::report(Time now, PreemptionState& state) {
  state.lowest_priority = launches_.lowest_preemptible_priority();
  state.promised.clear();
  state.waiting.clear();
  state.offers.clear();
  for (const Promises::Promise& promise : promises_.all()) state.promised.push_back(promise.job);
  std::ranges::sort(state.promised);
  state.promised.erase(std::ranges::unique(state.promised).begin(), state.promised.end());
  if (state.lowest_priority) {
    list_waiting(state);
  } else if (std::exchange(knows_started_, false)) {
    started_.clear();
  }
  for (const Contender& contender : inquiry_.contenders) {
    if (const std::optional<PreemptionPlan> found = plan(now, inquiry_.terms, contender))
      state.offers.push_back(found->offer);
  }
  next_victim_ =
      inquiry_.contenders.empty() ? kNever : launches_.next_to_reach(now, inquiry_.terms.rules.min_run_time);
}

void LocalPreemptor::list_waiting(PreemptionState& state) {
  constexpr std::size_t kMostListed = 32;
  constexpr int kMostOfOneQueue = 3;
  const QueuedJobs& jobs = queue_.jobs();
  if (!std::exchange(knows_started_, true)) {
    for (const auto& [id, job] : jobs.handles()) {
      if (jobs[job].started) started_.insert(id);
    }
  }
  started_.insert(state.promised.begin(), state.promised.end());
  std::vector<TaskRef> waiting;
  std::erase_if(started_, [&](JobId id) {
    const std::optional<JobHandle> job = jobs.find(id);
    if (!job || !(jobs[*job].started || std::ranges::binary_search(state.promised, id))) return true;
    const std::optional<TaskRef> first = queue_.ready().first_of(*job);
    if (first) waiting.push_back(*first);
    return !first && std::ranges::none_of(jobs[*job].tasks, [](const QueuedTask& task) {
      return task.unstarted + task.deferred > 0;
    });
  });
  std::ranges::stable_sort(waiting, std::greater<>(), [&](TaskRef ref) { return jobs.job(ref).priority; });
  std::map<QueueId, int> listed;
  for (const TaskRef ref : waiting) {
    const std::int32_t left = jobs.unstarted(ref) - promises_.instances_of(ref);
    if (left > 0 && state.waiting.size() < kMostListed && listed[jobs.queue_of(ref)]++ < kMostOfOneQueue)
      state.waiting.push_back({jobs.job(ref).id, ref.task, jobs.task(ref).gang ? 1 : left});
  }
}

}  // namespace fedsched
