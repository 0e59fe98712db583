#include "global/rules/quota_divider.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace fedsched {
namespace {

Resources as_allowance(const Amounts& amounts, const Resources& quota) {
  const auto is_limited = [](std::int64_t limit) -> std::int64_t { return limit == kUnlimited ? 0 : 1; };
  return quota_on({is_limited(quota.cpu), is_limited(quota.memory), is_limited(quota.gpu), quota.named},
                  rounded_down(amounts));
}

/// The quota, with 0 for what it does not limit.
Amounts limits_of(const Resources& quota) {
  Amounts limits = to_amounts(quota);
  std::ranges::replace(limits.of, static_cast<double>(kUnlimited), 0.0);
  return limits;
}

}  // namespace

std::vector<Amounts> divide_among(std::span<const Claimant> line, const Resources& quota) {
  Amounts left = limits_of(quota);
  Amounts uncharged = left;
  Amounts unused = left;
  for (const Claimant& claimant : line) unused = at_least_zero(unused - claimant.used);
  std::vector<Amounts> due(line.size());
  std::vector<Amounts> spare(line.size());
  for (const auto wanted : {&Claimant::urgent, &Claimant::all}) {
    for (std::size_t i = 0; i < line.size(); ++i) {
      const Amounts more = least_of(left, at_least_zero(line[i].*wanted - due[i]));
      due[i] += more;
      left -= more;
      const Amounts taken = least_of(unused, at_least_zero(due[i] - line[i].used - spare[i]));
      spare[i] += taken;
      unused -= taken;
    }
  }
  std::vector<Amounts> parts(line.size());
  for (const Claimant& claimant : line) uncharged -= claimant.charged;
  // It is negative while charges are only presumed, or after the quota was lowered.
  for (std::size_t i = 0; i < line.size(); ++i) {
    parts[i] =
        least_of(least_of(due[i], line[i].used + spare[i]), at_least_zero(line[i].charged + uncharged));
    uncharged -= at_least_zero(parts[i] - line[i].charged);
  }
  return parts;
}

void QuotaDivider::renew(ClusterId cluster, const Resources& used) {
  if (cluster == accounts_.size()) accounts_.emplace_back();
  const Amounts charged = charge(cluster, used);
  accounts_[cluster] = {{Grant{0, charged}}, charged};
}

void QuotaDivider::note_acknowledged(ClusterId cluster, std::uint64_t command) {
  std::deque<Grant>& grants = accounts_[cluster].grants;
  while (grants.size() > 1 && grants[1].command <= command) grants.pop_front();
}

Amounts QuotaDivider::charge(ClusterId cluster, const Resources& used) const {
  Amounts most = to_amounts(used);
  for (const Grant& grant : accounts_[cluster].grants) most = most_of(most, grant.allowance);
  return most;
}

Claimant QuotaDivider::claimant(ClusterId cluster, const Demand& demand) const {
  const Consumption& work = *demand.work;
  const Amounts used = to_amounts(work.used);
  if (!demand.served) return {used, used, charge(cluster, work.used), used};
  // A cluster with promises is first in line, but only for those: another may have some too.
  const Amounts urgent =
      work.promised != Resources() ? to_amounts(work.promised) : least_of(work.ready, demand.room);
  return {used + urgent, used + work.unstarted, charge(cluster, work.used), used};
}

void QuotaDivider::divide(std::span<const Demand> demands) {
  std::vector<ClusterId> order(accounts_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](ClusterId id) { return demands[id].place; });
  std::vector<Claimant> line;
  line.reserve(order.size());
  for (const ClusterId id : order) line.push_back(claimant(id, demands[id]));
  std::vector<Amounts> parts = divide_among(line, quota_);
  for (std::size_t i = 0; i < order.size(); ++i) accounts_[order[i]].due = std::move(parts[i]);
}

Resources QuotaDivider::grant(ClusterId cluster, std::uint64_t command) {
  Account& account = accounts_[cluster];
  if (has_changed(cluster)) account.grants.push_back({command, account.due});
  return as_allowance(account.due, quota_);
}

}  // namespace fedsched
