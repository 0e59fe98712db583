#include "global/preemption/global_preemptor.hpp"

namespace fedsched {
namespace {

constexpr std::size_t kMostContenders = 32;
constexpr std::size_t kMostShapesOfOneQueue = 4;
constexpr Time kPause = kSecond;

bool can_be_asked(const ClusterView& cluster) { return cluster.connected() && cluster.hello().is_current; }

Unit unit_with(const Job& job, TaskIndex task) {
  for (const Members& members : start_groups(job)) {
    if (std::ranges::count(members, task) > 0) return unit_of(job, members);
  }
  return {};
}

}  // namespace

void GlobalPreemptor::renew(ClusterId cluster) {
  if (cluster < asked_.size()) asked_[cluster] = {};
}

std::optional<Contender> GlobalPreemptor::entitlement(const RoutedJob& job, const Resources& demand,
                                                      std::int32_t units) const {
  const QueueSpec& queue = ledger_.spec(job.queue);
  const Resources used = ledger_.settled_use(job.queue);
  const std::int64_t most = job.firm ? ledger_.times_firm(job.queue, demand, units) : units;
  const auto entitled_to = [&](std::int64_t count, bool reclaims, Resources beyond_quota = {}) {
    return Contender{
        nullptr, 0, job.tier(), static_cast<std::int32_t>(count), reclaims, std::move(beyond_quota)};
  };
  const std::int64_t allowed = times_in_quota(demand, queue.quota, used, most);
  if (asks_for(demand, queue.guarantee)) {
    const Resources limit = quota_on(queue.guarantee, queue.guarantee);
    if (const std::int64_t count = times_in_quota(demand, limit, used, allowed);
        count > 0 && is_within(used, queue.guarantee))
      return entitled_to(count, true);
  }
  if (most == 0 || !lowest_priority_ || job.job->priority <= *lowest_priority_) return std::nullopt;
  if (allowed > 0) return entitled_to(allowed, false);
  return entitled_to(1, false, most_of(only_named_in(used + demand, queue.quota) - queue.quota, {}));
}

void GlobalPreemptor::add_entry(const TrackedJob& job, const Unit& unit, std::int32_t units, bool is_bound,
                                std::vector<Entry>& entries) const {
  std::optional<Contender> contender = entitlement(job.routed, unit.demand(), units);
  if (!contender) return;
  contender->job = with_only(*job.routed.job, unit);
  contender->task = static_cast<TaskIndex>(&unit.task() - job.routed.job->tasks.data());
  entries.push_back({&job, std::move(*contender), is_bound});
}

void GlobalPreemptor::add_unstarted(QueueId queue, std::vector<Entry>& entries) const {
  const RoutedJob* const front = jobs_.contenders().front(queue);
  if (front == nullptr) return;
  const Resources& guarantee = ledger_.spec(queue).guarantee;
  const Resources used = ledger_.settled_use(queue);
  const bool outranks = lowest_priority_ && front->job->priority > *lowest_priority_;
  if (!outranks && !is_owed(to_amounts(used), guarantee)) return;
  const auto may_be_entitled = [&](const Resources& demand) {
    return outranks || is_within(used + demand, guarantee);
  };
  const auto is_entitled = [&](const RoutedJob& job) {
    return job.first_task().not_before <= dispatcher_.now() && entitlement(job, job.first_unit().demand(), 1);
  };
  for (const RoutedJob* job :
       jobs_.contenders().find(queue, kMostShapesOfOneQueue, may_be_entitled, is_entitled))
    add_entry(*jobs_.find(job->id()), job->first_unit(), job->first_units_wanted(), false, entries);
}

std::vector<GlobalPreemptor::Entry> GlobalPreemptor::find_entries() const {
  std::vector<Entry> entries;
  const std::span<const ClusterView> clusters = dispatcher_.clusters();
  for (ClusterId id = 0; id < clusters.size(); ++id) {
    for (const auto& [waiting, task, units] : clusters[id].preemption().waiting) {
      const TrackedJob* const job = jobs_.find(waiting);
      if (job == nullptr || job->cluster != id || task >= job->routed.job->tasks.size() || units < 1)
        continue;
      if (job->stage == TrackedJob::Stage::kStarted || job->routed.promised)
        add_entry(*job, unit_with(*job->routed.job, task), units, true, entries);
    }
  }
  for (QueueId queue = 0; queue < jobs_.contenders().queues(); ++queue) add_unstarted(queue, entries);
  std::ranges::stable_sort(entries, {}, [&](const Entry& entry) {
    const RoutedJob& job = entry.job->routed;
    return std::tuple(!entry.contender.reclaims, -Tier{job.job->priority}, ledger_.shares()[job.queue]);
  });
  entries.resize(std::min(entries.size(), kMostContenders));
  return entries;
}

bool GlobalPreemptor::is_for(const Entry& entry, ClusterId cluster) const {
  return can_be_asked(dispatcher_.clusters()[cluster]) &&
         (entry.is_bound ? entry.job->cluster == cluster : entry.job->routed.may_go_to(cluster));
}

PreemptionTerms GlobalPreemptor::terms_for(ClusterId cluster) const {
  return {rules_, capacity_of(dispatcher_.clusters()), ledger_.guarantee_uses(cluster)};
}

PreemptionInquiry GlobalPreemptor::inquiry_for(ClusterId cluster, const std::vector<Entry>& entries) const {
  PreemptionInquiry inquiry;
  for (const Entry& entry : entries) {
    if (is_for(entry, cluster)) inquiry.contenders.push_back(entry.contender);
  }
  if (!inquiry.contenders.empty()) inquiry.terms = terms_for(cluster);
  return inquiry;
}

void GlobalPreemptor::run() {
  if (!jobs_.contenders().is_active()) return;
  const std::span<const ClusterView> clusters = dispatcher_.clusters();
  asked_.resize(clusters.size());
  lowest_priority_.reset();
  for (ClusterId id = 0; id < clusters.size(); ++id) {
    if (!can_be_asked(clusters[id])) continue;
    if (clusters[id].acknowledged() < asked_[id].command) return;
    if (const std::optional<std::int32_t> lowest = clusters[id].preemption().lowest_priority)
      lowest_priority_ = std::min(*lowest, lowest_priority_.value_or(*lowest));
  }
  std::erase_if(pauses_, [&](const auto& pause) { return pause.second <= dispatcher_.now(); });

  const std::vector<Entry> entries = find_entries();
  std::vector<std::pair<ClusterId, PreemptionInquiry>> changed;
  for (ClusterId id = 0; id < clusters.size(); ++id) {
    if (PreemptionInquiry inquiry = inquiry_for(id, entries);
        can_be_asked(clusters[id]) && inquiry != asked_[id].inquiry)
      changed.emplace_back(id, std::move(inquiry));
  }
  // Where messages take time, the question may always have changed by the time that it is answered.
  if ((std::exchange(has_just_asked_, false) || changed.empty()) &&
      std::ranges::any_of(entries, [&](const Entry& entry) { return take_best_offer(entry); }))
    return;
  for (auto& [id, inquiry] : changed) {
    dispatcher_.tell(id, inquiry);
    asked_[id] = {std::move(inquiry), clusters[id].commands_sent()};
    has_just_asked_ = true;
  }
}

bool GlobalPreemptor::take_best_offer(const Entry& entry) {
  const TrackedJob& job = *entry.job;
  const std::span<const ClusterView> clusters = dispatcher_.clusters();
  const bool is_held = job.stage == TrackedJob::Stage::kHeld;
  // Free room beats any victim. Then it is the most units, the least loss, and the job's own cluster.
  std::optional<std::tuple<bool, std::int32_t, double, bool, ClusterId>> best;
  for (ClusterId id = 0; id < clusters.size(); ++id) {
    const std::vector<PreemptionOffer>& offers = clusters[id].preemption().offers;
    const auto offer = std::ranges::find(offers, job.routed.id(), &PreemptionOffer::job);
    if (offer == offers.end() || offer->units < 1 || !is_for(entry, id)) continue;
    const std::tuple merit(!offer->has_free_room, -offer->units, offer->loss, is_held || id != job.cluster,
                           id);
    best = std::min(merit, best.value_or(merit));
  }
  if (!best || job.stage == TrackedJob::Stage::kRecalled) return false;
  if (const auto pause = pauses_.find(job.routed.id()); pause != pauses_.end()) {
    dispatcher_.wake_at(pause->second);
    return false;
  }
  const auto [needs_victims, less_units, loss, is_elsewhere, cluster] = *best;
  Contender contender = entry.contender;
  contender.units = std::min(contender.units, -less_units);
  if (is_held) {
    dispatcher_.send_to_preempt(job.routed, cluster, contender.units);
  } else if (is_elsewhere) {
    if (dispatcher_.open_recalls() > 0 || !dispatcher_.is_settled(job)) return false;
    dispatcher_.move(job.routed, cluster, Purpose::kPreempt);
    moving_ = contender;
  }
  if (is_held || !is_elsewhere) preempt_in(cluster, contender);
  pauses_[job.routed.id()] = dispatcher_.now() + kPause;
  return true;
}

void GlobalPreemptor::send_moved(const RoutedJob& job, ClusterId cluster) {
  if (!moving_.job || moving_.job->id != job.id() || !can_be_asked(dispatcher_.clusters()[cluster])) return;
  // Its queue may have started more while it was on its way.
  std::vector<Entry> entries;
  add_entry(*jobs_.find(job.id()), job.first_unit(), moving_.units, false, entries);
  if (entries.empty()) return;
  dispatcher_.send_to_preempt(job, cluster, entries.front().contender.units);
  preempt_in(cluster, entries.front().contender);
}

void GlobalPreemptor::preempt_in(ClusterId cluster, const Contender& contender) {
  dispatcher_.tell(cluster, Preempt{terms_for(cluster), contender});
  asked_[cluster].command = dispatcher_.clusters()[cluster].commands_sent();
}

}  // namespace fedsched
