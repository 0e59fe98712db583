#include "local/preemption/victims.hpp"

namespace fedsched {
namespace {

/// Added to the loss of a victim that has reached `max_preemptions`, so that all others go first.
constexpr double kLastResort = 1e9;

/// Groups the preemptible launches into those that stop together.
std::vector<std::vector<LaunchId>> preemptible_groups(const QueuedJobs& jobs, const Launches& launches) {
  std::vector<std::vector<LaunchId>> groups;
  std::map<std::pair<JobHandle, TaskIndex>, std::size_t> gangs;
  for (LaunchId id = 0; id < launches.limit(); ++id) {
    const RunningLaunch& running = launches[id];
    if (!running.may_be_preempted()) continue;
    const std::size_t group =
        running.launch.spec->is_in_gang()
            ? gangs.try_emplace({running.ref.job, jobs.first_member(running.ref)}, groups.size())
                  .first->second
            : groups.size();
    if (group == groups.size()) groups.emplace_back();
    groups[group].push_back(id);
  }
  return groups;
}

}  // namespace

Victims::Victims(Time now, const TaskQueue& queue, const Launches& launches, const PreemptionTerms& terms,
                 const Contender& contender)
    : own_queue_(queue.queues().find(contender.job->queue)) {
  for (const auto& [name, guarantee, elsewhere] : terms.guarantees) {
    const std::optional<QueueId> id = queue.queues().find(name);
    if (!id || id == own_queue_) continue;
    const FairQueues::Queue& here = queue.queues()[*id];
    accounts_[*id] = {guarantee, elsewhere + here.all.used + here.all.promised - here.stopping};
  }
  for (std::vector<LaunchId>& group : preemptible_groups(queue.jobs(), launches)) {
    const TaskRef ref = launches[group.front()].ref;
    const Job& job = queue.jobs().job(ref);
    Victim victim{std::move(group), queue.jobs().queue_of(ref), {}};
    Time start = 0;
    bool is_capped = false;
    for (const LaunchId id : victim.launches) {
      const RunningLaunch& running = launches[id];
      const Time run = std::max<Time>(now + terms.rules.grace_period - running.start, 0);
      victim.demand += running.demand * running.count;
      victim.loss += dominant_share(running.demand * running.count, terms.capacity) *
                     to_seconds(run - running.launch.spec->saved_of(run));
      start = std::max(start, running.start);
      is_capped |= running.launch.history.preemptions >= terms.rules.max_preemptions;
    }
    victim.is_reclaimed = contender.reclaims && victim.queue != own_queue_;
    victim.loss += is_capped ? kLastResort : 0;
    const bool is_outranked = job.priority < contender.job->priority && !is_capped;
    if ((victim.is_reclaimed || is_outranked) && now - start >= terms.rules.min_run_time &&
        !is_guaranteed(victim))
      all_.push_back(std::move(victim));
  }
  std::ranges::stable_sort(all_, {}, &Victim::loss);
  chosen_.resize(all_.size());
}

bool Victims::is_guaranteed(const Victim& victim) const {
  const auto found = accounts_.find(victim.queue);
  return found != accounts_.end() && asks_for(victim.demand, found->second.guarantee) &&
         is_within(found->second.used, found->second.guarantee);
}

void Victims::set_chosen(std::size_t victim, bool chosen) {
  chosen_[victim] = chosen;
  const Resources freed = all_[victim].demand * (chosen ? 1 : -1);
  if (is_own(victim)) freed_quota_ += freed;
  if (const auto found = accounts_.find(all_[victim].queue); found != accounts_.end())
    found->second.used -= freed;
}

}  // namespace fedsched
