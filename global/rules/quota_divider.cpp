#include "global/rules/quota_divider.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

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

// The clusters stand in line by their first waiting task. Each gets what it could start now or next; what is
// left then goes to the rest of their work. So the first in line always gets enough to start, and two gangs
// cannot each hold half of what they need.
void QuotaDivider::divide(std::span<const Demand> demands) {
  std::vector<ClusterId> line(accounts_.size());
  std::iota(line.begin(), line.end(), 0);
  std::ranges::stable_sort(line, {}, [&](ClusterId id) {
    const QueueLoad& load = *demands[id].load;
    return std::tuple(!load.waits, load.first_tier, load.first_job);
  });
  Amounts left = limits_of(quota_);
  Amounts uncharged = left;
  std::vector<Amounts> targets(accounts_.size());
  for (const bool urgent : {true, false}) {
    for (const ClusterId id : line) {
      const auto& [load, room, served] = demands[id];
      Amounts wanted = urgent ? least_of(load->ready, room + load->first_need) : load->unstarted;
      if (!served) wanted = {};
      const Amounts more = least_of(left, at_least_zero(to_amounts(load->used) + wanted - targets[id]));
      targets[id] += more;
      left -= more;
      if (urgent) uncharged -= charge(id, load->used);
    }
  }
  uncharged = at_least_zero(uncharged);
  for (const ClusterId id : line) {
    const Amounts charged = charge(id, demands[id].load->used);
    accounts_[id].due = least_of(targets[id], charged + uncharged);
    uncharged -= at_least_zero(accounts_[id].due - charged);
  }
}

Resources QuotaDivider::grant(ClusterId cluster, std::uint64_t command) {
  Account& account = accounts_[cluster];
  if (has_changed(cluster)) account.grants.push_back({command, account.due});
  return as_allowance(account.due, quota_);
}

}  // namespace fedsched
