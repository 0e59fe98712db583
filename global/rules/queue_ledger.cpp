#include "global/rules/queue_ledger.hpp"

#include <algorithm>

#include "common/base/text.hpp"

namespace fedsched {

QueueLedger::QueueLedger(const Rules& rules, std::size_t clusters, const Resources& capacity)
    : capacity_(capacity), half_life_(rules.half_life), firm_(rules.guaranteed()), accounts_(clusters) {
  firm_.set_capacity(capacity);
  shares_.set_half_life(half_life_);
  id_of(kDefaultQueue);
  for (const QueueSpec& spec : rules.queues) {
    const QueueId queue = id_of(spec.name).value_or(0);
    queues_[queue].spec = spec;
    shares_.set(0, queue, {.weight = spec.weight, .owed = is_owed({}, spec.guarantee)});
    if (rules.strict_queues) strict_names_.push_back(spec.name);
    if (spec.quota != kNoQuota) quotas_.try_emplace(queue, spec.quota, clusters);
  }
}

std::optional<QueueId> QueueLedger::id_of(const std::string& name) {
  if (const auto known = ids_.find(name); known != ids_.end()) return known->second;
  if (queues_.size() == kMaxQueues) return std::nullopt;
  queues_.push_back({{name}});
  return ids_[name] = shares_.add();
}

std::optional<std::string> QueueLedger::objection_to(const std::string& name) const {
  if (strict_names_.empty() || std::ranges::count(strict_names_, name) > 0) {
    if (queues_.size() < kMaxQueues || knows(name)) return std::nullopt;
    return "its queue would be one more than the limit of " + std::to_string(kMaxQueues) +
           "; use a queue that exists";
  }
  if (name == kDefaultQueue)
    return "it names no queue, and the queues are strict; give it one of " +
           printable(join(strict_names_, ", "));
  return "it names an " + unknown_word("queue", name, strict_names_);
}

const QueueSpec& QueueLedger::spec_named(const std::string& name) const {
  static const QueueSpec usual;
  const auto known = ids_.find(name);
  return known != ids_.end() ? spec(known->second) : usual;
}

const QueueLoad& QueueLedger::load(ClusterId cluster, QueueId queue) const {
  static const QueueLoad none;
  const std::vector<QueueLoad>& loads = accounts_[cluster].loads;
  return queue < loads.size() ? loads[queue] : none;
}

void QueueLedger::renew(ClusterId cluster, const Resources& federation) {
  capacity_ = federation;
  if (cluster == accounts_.size()) accounts_.emplace_back();
  for (auto& [queue, quota] : quotas_) quota.renew(cluster, load(cluster, queue).used);
  firm_.set_capacity(federation);
  for (auto& [queue, limit] : firm_.dividers()) limit.renew(cluster, load(cluster, queue).firm.used);
  for (Account& account : accounts_) account.told = 0;  // all must hear of the capacity
  while (!accounts_[cluster].unreported.empty()) pop_unreported(accounts_[cluster]);
}

void QueueLedger::disconnect(ClusterId cluster) {
  for (QueueId queue = 0; queue < accounts_[cluster].loads.size(); ++queue) {
    QueueLoad running;
    running.used = load(cluster, queue).used;
    running.firm.used = load(cluster, queue).firm.used;
    set_load(cluster, queue, running);
  }
}

void QueueLedger::presume_use(ClusterId cluster, QueueId queue, const Resources& most) {
  const auto quota = quotas_.find(queue);
  if (quota == quotas_.end()) return;
  QueueLoad presumed;
  presumed.used = least_of(load(cluster, queue).used + most, spec(queue).quota);
  set_load(cluster, queue, presumed);
  quota->second.renew(cluster, presumed.used);
}

void QueueLedger::vacate(ClusterId cluster) {
  update(cluster, {});
  for_each_divider([&](QuotaDivider& divider) { divider.vacate(cluster); });
  while (!accounts_[cluster].unreported.empty()) pop_unreported(accounts_[cluster]);
}

void QueueLedger::update(ClusterId cluster, const Report& report) {
  now_ = std::max(now_, report.summary.time);
  Account& account = accounts_[cluster];
  std::vector<bool> is_listed(report.summary.changes_only ? 0 : account.loads.size());
  for (const QueueLoad& listed : report.summary.queues) {
    const std::optional<QueueId> queue = id_of(listed.name);
    if (queue) set_load(cluster, *queue, listed);
    if (queue && *queue < is_listed.size()) is_listed[*queue] = true;
  }
  for (QueueId queue = 0; queue < is_listed.size(); ++queue) {
    if (!is_listed[queue]) set_load(cluster, queue, {});
  }
  for_each_divider([&](QuotaDivider& divider) { divider.note_acknowledged(cluster, report.acknowledged); });
  while (!account.unreported.empty() && account.unreported.front().command <= report.acknowledged)
    pop_unreported(account);
}

void QueueLedger::set_load(ClusterId cluster, QueueId queue, const QueueLoad& load) {
  Account& account = accounts_[cluster];
  if (queue >= account.loads.size()) account.loads.resize(queue + 1);
  QueueLoad& old = account.loads[queue];
  if (old.waits != load.waits || old.lowest_priority != load.lowest_priority) {
    account.waiting.erase({priority_tier(old.lowest_priority), queue});
    if (load.waits) account.waiting.emplace(priority_tier(load.lowest_priority), queue);
  }
  account.competing += (load.unstarted.largest() > 0 ? 1 : 0) - (old.unstarted.largest() > 0 ? 1 : 0);
  if (const Resources change = load.used - old.used; change != Resources()) {
    const double moved = dominant_share(most_of(change, change * -1), capacity_);
    drift_ += moved;
    account.known_drift += moved;
    queues_[queue].used += change;
    queues_[queue].changed = ++changes_;
    update_share(queue);
  }
  if (load.promised != old.promised || load.stopping != old.stopping)
    queues_[queue].shift += load.promised - old.promised - load.stopping + old.stopping;
  if (guaranteed() != Resources() && load.firm != old.firm) {
    queues_[queue].firm += load.firm.used + load.firm.promised - old.firm.used - old.firm.promised;
    firm_.open(queue, accounts_.size());
  }
  old = load;
}

void QueueLedger::note_assign(ClusterId cluster, std::uint64_t command, const RoutedJob& job) {
  accounts_[cluster].unreported.push_back({command, job.queue, job.profile.first_demand});
  queues_[job.queue].unreported += job.profile.first_demand;
  update_share(job.queue);
}

void QueueLedger::pop_unreported(Account& account) {
  const Sent& sent = account.unreported.front();
  queues_[sent.queue].unreported = at_least_zero(queues_[sent.queue].unreported - sent.demand);
  update_share(sent.queue);
  account.unreported.pop_front();
}

QueueAllowances QueueLedger::pasts() const {
  QueueAllowances saved;
  for (QueueId id = 0; id < size(); ++id) {
    // A queue that has long been idle is left out, so that names which are no longer used do not pile up.
    if (const double past = shares_.past(now_, id); past > 1e-6)
      saved.queues.push_back({spec(id).name, 1, {}, kNoQuota, past});
  }
  return saved;
}

void QueueLedger::restore_pasts(Time now, const QueueAllowances& saved) {
  now_ = std::max(now_, now);
  for (const QueueAllowance& queue : saved.queues) {
    if (const std::optional<QueueId> id = id_of(queue.name))
      shares_.set(now_, *id, {spec(*id).weight, 0, queue.past, is_owed({}, spec(*id).guarantee)});
  }
}

bool QueueLedger::is_exhausted_for(const RoutedJob& job) const {
  const Resources& quota = spec(job.queue).quota;
  return (quota != kNoQuota && is_exhausted(job, quota, /*only_firm=*/false)) ||
         (job.firm && is_exhausted(job, firm_limit(job.queue), /*only_firm=*/true));
}

bool QueueLedger::is_exhausted(const RoutedJob& job, const Resources& limit, bool only_firm) const {
  const Queue& queue = queues_[job.queue];
  Amounts wanted = queue.unreported;
  bool outranks = false;
  for (ClusterId id = 0; id < accounts_.size(); ++id) {
    const QueueLoad& there = load(id, job.queue);
    const bool is_lower = there.waits && priority_tier(there.lowest_priority) > job.tier();
    outranks |= is_lower;
    if (!is_lower) wanted += only_firm ? there.firm.ready : there.ready;
  }
  // Work of a lower priority would take each part of the quota as it comes free, unless the job is in line by
  // then.
  if (!outranks) wanted += to_amounts(only_firm ? queue.firm : queue.used);
  const Amounts left = to_amounts(limit) - wanted;
  const Amounts& demand = job.profile.first_demand;
  for (std::size_t r = 0; r < kResourceCount; ++r) {
    if (demand[r] > 0 && left[r] <= 0) return true;
  }
  return std::ranges::any_of(demand.named.entries(), [&](const auto& entry) {
    return limit.named.lists(entry.first) && left.named[entry.first] <= 0;
  });
}

std::int64_t QueueLedger::times_firm(QueueId queue, const Resources& demand, std::int64_t most) const {
  Resources taken;
  for (const auto& [other, divider] : firm_.dividers()) {
    if (other != queue) taken += most_of(queues_[other].firm - spec(other).guarantee, {});
  }
  return times_in_quota(demand, firm_.limit(spec(queue).guarantee, taken), queues_[queue].firm, most);
}

std::vector<GuaranteeUse> QueueLedger::guarantee_uses(ClusterId cluster) const {
  std::vector<GuaranteeUse> uses;
  for (QueueId id = 0; id < size(); ++id) {
    const QueueLoad& there = load(cluster, id);
    if (spec(id).guarantee != Resources())
      uses.push_back({spec(id).name, spec(id).guarantee,
                      settled_use(id) - there.used - there.promised + there.stopping});
  }
  return uses;
}

std::vector<QuotaDivider::Demand> QueueLedger::demands_of(QueueId queue, bool only_firm,
                                                          std::span<const ClusterView> clusters) const {
  std::vector<QuotaDivider::Demand> demands;
  demands.reserve(clusters.size());
  for (ClusterId id = 0; id < clusters.size(); ++id) {
    const QueueLoad& there = load(id, queue);
    const Consumption& work = only_firm ? there.firm : there;
    QuotaDivider::Place place = QuotaDivider::kLastPlace;
    if (there.waits) place = {there.first_tier, there.first_job};
    // Victims are being stopped for it, so it comes before all.
    if (work.promised != Resources()) place.first = -kLastTier - 1;
    const ClusterView& cluster = clusters[id];
    demands.push_back({&work, cluster.unreserved() + there.first_need, place,
                       cluster.connected() && cluster.usable() != Resources()});
  }
  return demands;
}

void QueueLedger::advance(Time now, std::span<const ClusterView> clusters) {
  now_ = std::max(now_, now);
  shares_.advance(now_);
  for (auto& [queue, quota] : quotas_) quota.divide(demands_of(queue, /*only_firm=*/false, clusters));
  if (firm_.dividers().empty()) return;
  std::vector<FirmLimits::QueueDemand> demands;
  for (const auto& [queue, divider] : firm_.dividers())
    demands.push_back(
        {queue, spec(queue).guarantee, shares_[queue], demands_of(queue, /*only_firm=*/true, clusters)});
  firm_.divide(std::move(demands));
}

bool QueueLedger::quotas_changed(ClusterId cluster) const {
  const auto has_changed = [&](const auto& entry) { return entry.second.has_changed(cluster); };
  return std::ranges::any_of(quotas_, has_changed) || std::ranges::any_of(firm_.dividers(), has_changed);
}

std::optional<QueueAllowances> QueueLedger::update_for(ClusterId cluster, std::uint64_t command,
                                                       bool with_job) {
  Account& account = accounts_[cluster];
  // What the queues use elsewhere matters only to a cluster that has to choose between them. A message of its
  // own costs the cluster a round, so it takes more drift.
  const double tolerance = with_job ? kShareTolerance : 5 * kShareTolerance;
  const bool is_stale = queues_.size() > 1 && (with_job || account.competing > 1) &&
                        (account.told == 0 || drift_ - account.known_drift > tolerance);
  const bool is_first = account.told == 0 && (tells_all_ || !quotas_.empty() || guaranteed() != Resources());
  if (!is_stale && !is_first && !quotas_changed(cluster)) return std::nullopt;
  QueueAllowances allowances{capacity_, {}, half_life_, !tells_all_};
  for (QueueId id = 0; id < queues_.size(); ++id) {
    const Queue& queue = queues_[id];
    const auto divider_in = [&](std::map<QueueId, QuotaDivider>& dividers) {
      const auto found = dividers.find(id);
      return found != dividers.end() ? &found->second : nullptr;
    };
    QuotaDivider* const quota = divider_in(quotas_);
    QuotaDivider* const firm = divider_in(firm_.dividers());
    const auto has_changed = [&](const QuotaDivider* divider) {
      return divider != nullptr && divider->has_changed(cluster);
    };
    if (!tells_all_ && queue.changed <= account.told && !has_changed(quota) && !has_changed(firm)) continue;
    allowances.queues.push_back({queue.spec.name, queue.spec.weight, queue.used - load(cluster, id).used,
                                 quota != nullptr ? quota->grant(cluster, command) : kNoQuota,
                                 shares_.past(now_, id), queue.spec.guarantee,
                                 firm != nullptr ? firm->grant(cluster, command) : firm_.no_allowance()});
  }
  account.told = changes_;
  account.known_drift = drift_;
  return allowances;
}

}  // namespace fedsched
