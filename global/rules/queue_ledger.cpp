#include "global/rules/queue_ledger.hpp"

#include <algorithm>
#include <numeric>

#include "common/base/error.hpp"

namespace fedsched {
namespace {

Amounts least_of(const Amounts& a, const Amounts& b) {
  return {{std::min(a[0], b[0]), std::min(a[1], b[1]), std::min(a[2], b[2])}};
}

Amounts most_of(const Amounts& a, const Amounts& b) {
  return {{std::max(a[0], b[0]), std::max(a[1], b[1]), std::max(a[2], b[2])}};
}

Resources as_allowance(const Amounts& amounts, const Resources& quota) {
  const auto whole = [](double amount, std::int64_t limit) {
    return limit == kUnlimited ? limit : static_cast<std::int64_t>(amount);
  };
  return {whole(amounts[0], quota.cpu), whole(amounts[1], quota.memory), whole(amounts[2], quota.gpu)};
}

/// The quota, with 0 for what it does not limit.
Amounts limits_of(const Resources& quota) {
  Amounts limits = to_amounts(quota);
  std::ranges::replace(limits.of, static_cast<double>(kUnlimited), 0.0);
  return limits;
}

}  // namespace

QueueLedger::QueueLedger(const std::vector<QueueSpec>& listed, std::size_t clusters,
                         const Resources& capacity)
    : capacity_(capacity), accounts_(clusters) {
  number_of(kDefaultQueue);
  for (const QueueSpec& spec : listed) {
    const Number queue = number_of(spec.name).value_or(0);
    specs_[queue] = spec;
    if (spec.quota != kNoQuota) limited_.push_back(queue);
  }
  for (Account& account : accounts_) {
    account.due.resize(limited_.size());
    account.grants.push_back({0, account.due});
  }
}

std::optional<QueueLedger::Number> QueueLedger::number_of(const std::string& name) {
  if (const auto known = numbers_.find(name); known != numbers_.end()) return known->second;
  if (specs_.size() == kMaxQueues) return std::nullopt;
  specs_.push_back({name});
  used_.emplace_back();
  unreported_.emplace_back();
  return numbers_[name] = static_cast<Number>(specs_.size() - 1);
}

void QueueLedger::renew(ClusterId cluster, const Resources& federation) {
  capacity_ = federation;
  if (cluster == accounts_.size()) accounts_.emplace_back();
  Account& account = accounts_[cluster];
  account.due.resize(limited_.size());
  for (std::size_t limit = 0; limit < limited_.size(); ++limit) account.due[limit] = charge(account, limit);
  account.grants.assign(1, {0, account.due});
  account.last_sent.reset();
  while (!account.unreported.empty()) pop_unreported(account);
}

void QueueLedger::vacate(ClusterId cluster) {
  update(cluster, {});
  accounts_[cluster].grants.clear();
  renew(cluster, capacity_);
}

void QueueLedger::update(ClusterId cluster, const Report& report) {
  Account& account = accounts_[cluster];
  for (const auto& [queue, load] : account.loads) used_[queue] -= load.used;
  account.loads.clear();
  for (const QueueLoad& load : report.summary.queues) {
    const std::optional<Number> queue = number_of(load.name);
    if (queue && account.loads.try_emplace(*queue, load).second) used_[*queue] += load.used;
  }
  while (account.grants.size() > 1 && account.grants[1].command <= report.acknowledged)
    account.grants.pop_front();
  while (!account.unreported.empty() && account.unreported.front().command <= report.acknowledged)
    pop_unreported(account);
}

void QueueLedger::pop_unreported(Account& account) {
  const Sent& sent = account.unreported.front();
  unreported_[sent.queue] = at_least_zero(unreported_[sent.queue] - sent.demand);
  account.unreported.pop_front();
}

void QueueLedger::note_assign(ClusterId cluster, std::uint64_t command, const RoutedJob& job) {
  accounts_[cluster].unreported.push_back({command, job.queue, job.profile.first_demand});
  unreported_[job.queue] += job.profile.first_demand;
}

const QueueLoad& QueueLedger::load_of(const Account& account, Number queue) {
  static const QueueLoad none;
  const auto found = account.loads.find(queue);
  return found != account.loads.end() ? found->second : none;
}

Amounts QueueLedger::taken(Number queue) const { return to_amounts(used_[queue]) + unreported_[queue]; }

unsigned QueueLedger::exhausted(Number queue, Tier tier) const {
  if (specs_[queue].quota == kNoQuota) return 0;
  Amounts wanted = unreported_[queue];
  bool outranks = false;
  for (const Account& account : accounts_) {
    const QueueLoad& load = load_of(account, queue);
    const bool is_lower = load.waits && priority_tier(load.lowest_priority) > tier;
    outranks |= is_lower;
    if (!is_lower) wanted += load.ready;
  }
  // Work of a lower priority would take each part of the quota as it comes free, unless the job is in line by
  // then.
  if (!outranks) wanted += to_amounts(used_[queue]);
  const Amounts quota = to_amounts(specs_[queue].quota);
  unsigned bits = 0;
  for (std::size_t r = 0; r < kResourceCount; ++r) bits |= wanted[r] >= quota[r] ? 1U << r : 0;
  return bits;
}

Amounts QueueLedger::charge(const Account& account, std::size_t limit) const {
  Amounts most = to_amounts(load_of(account, limited_[limit]).used);
  for (const Grant& grant : account.grants) most = most_of(most, grant.allowances[limit]);
  return most;
}

void QueueLedger::allot(std::span<const ClusterView> clusters) {
  for (std::size_t limit = 0; limit < limited_.size(); ++limit) allot(limit, clusters);
}

// The clusters stand in line by their first waiting task. Each gets what it could start now or next; what is
// left then goes to the rest of their work. So the first in line always gets enough to start, and two gangs
// cannot each hold half of what they need.
void QueueLedger::allot(std::size_t limit, std::span<const ClusterView> clusters) {
  const Number queue = limited_[limit];
  const auto load = [&](ClusterId id) -> const QueueLoad& { return load_of(accounts_[id], queue); };
  std::vector<ClusterId> line(accounts_.size());
  std::iota(line.begin(), line.end(), 0);
  std::ranges::stable_sort(line, {}, [&](ClusterId id) {
    return std::tuple(!load(id).waits, load(id).first_tier, load(id).first_job);
  });
  const Amounts quota = limits_of(specs_[queue].quota);
  Amounts left = quota;
  Amounts uncharged = quota;
  std::vector<Amounts> targets(accounts_.size());
  for (const bool urgent : {true, false}) {
    for (const ClusterId id : line) {
      const QueueLoad& own = load(id);
      Amounts wanted =
          urgent ? least_of(own.ready, clusters[id].unreserved() + own.first_need) : own.unstarted;
      if (clusters[id].usable() == Resources() || !clusters[id].connected()) wanted = {};
      const Amounts more = least_of(left, at_least_zero(to_amounts(own.used) + wanted - targets[id]));
      targets[id] += more;
      left -= more;
      if (urgent) uncharged -= charge(accounts_[id], limit);
    }
  }
  uncharged = at_least_zero(uncharged);
  for (const ClusterId id : line) {
    const Amounts charged = charge(accounts_[id], limit);
    accounts_[id].due[limit] = least_of(targets[id], charged + uncharged);
    uncharged -= at_least_zero(accounts_[id].due[limit] - charged);
  }
}

bool QueueLedger::allowances_changed(ClusterId cluster) const {
  const Account& account = accounts_[cluster];
  return !account.last_sent || account.due != account.grants.back().allowances;
}

bool QueueLedger::contested(ClusterId cluster) const {
  const Account& account = accounts_[cluster];
  return !account.unreported.empty() || std::ranges::count_if(account.loads, [](const auto& entry) {
                                          return entry.second.unstarted.largest() > 0;
                                        }) > 1;
}

std::optional<QueueAllowances> QueueLedger::update_for(ClusterId cluster, std::uint64_t command) {
  Account& account = accounts_[cluster];
  QueueAllowances shares{capacity_, {}};
  for (Number queue = 0; queue < specs_.size(); ++queue) {
    const QueueSpec& spec = specs_[queue];
    QueueAllowance share{spec.name, spec.weight, {}, kNoQuota};
    if (specs_.size() > 1) share.elsewhere = used_[queue] - load_of(account, queue).used;
    if (spec.quota != kNoQuota) {
      const auto limit = static_cast<std::size_t>(std::ranges::find(limited_, queue) - limited_.begin());
      share.allowance = as_allowance(account.due[limit], spec.quota);
    }
    if (share != QueueAllowance{spec.name, 1, {}, kNoQuota}) shares.queues.push_back(std::move(share));
  }
  if (account.due != account.grants.back().allowances) {
    account.grants.push_back({command, account.due});
  } else if (account.last_sent == shares) {
    return std::nullopt;
  }
  return account.last_sent = std::move(shares);
}

}  // namespace fedsched
