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
    : capacity_(capacity), books_(clusters) {
  number_of(kDefaultQueue);
  for (const QueueSpec& spec : listed) {
    const Number queue = number_of(spec.name).value_or(0);
    specs_[queue] = spec;
    if (spec.quota != kNoQuota) limited_.push_back(queue);
  }
  for (Book& book : books_) {
    book.due.resize(limited_.size());
    book.grants.push_back({0, book.due});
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
  if (cluster == books_.size()) books_.emplace_back();
  Book& book = books_[cluster];
  book.due.resize(limited_.size());
  for (std::size_t limit = 0; limit < limited_.size(); ++limit) book.due[limit] = charge(book, limit);
  book.grants.assign(1, {0, book.due});
  book.heard.reset();
  while (!book.unreported.empty()) pop_unreported(book);
}

void QueueLedger::vacate(ClusterId cluster) {
  update(cluster, {});
  books_[cluster].grants.clear();
  renew(cluster, capacity_);
}

void QueueLedger::update(ClusterId cluster, const Report& report) {
  Book& book = books_[cluster];
  for (const auto& [queue, load] : book.loads) used_[queue] -= load.used;
  book.loads.clear();
  for (const QueueLoad& load : report.summary.queues) {
    const std::optional<Number> queue = number_of(load.name);
    if (queue && book.loads.try_emplace(*queue, load).second) used_[*queue] += load.used;
  }
  while (book.grants.size() > 1 && book.grants[1].command <= report.acknowledged) book.grants.pop_front();
  while (!book.unreported.empty() && book.unreported.front().command <= report.acknowledged)
    pop_unreported(book);
}

void QueueLedger::pop_unreported(Book& book) {
  const Sent& sent = book.unreported.front();
  unreported_[sent.queue] = at_least_zero(unreported_[sent.queue] - sent.demand);
  book.unreported.pop_front();
}

void QueueLedger::note_assign(ClusterId cluster, std::uint64_t command, const RoutedJob& job) {
  books_[cluster].unreported.push_back({command, job.queue, job.profile.first_demand});
  unreported_[job.queue] += job.profile.first_demand;
}

const QueueLoad& QueueLedger::load_of(const Book& book, Number queue) {
  static const QueueLoad none;
  const auto found = book.loads.find(queue);
  return found != book.loads.end() ? found->second : none;
}

Amounts QueueLedger::taken(Number queue) const { return to_amounts(used_[queue]) + unreported_[queue]; }

unsigned QueueLedger::exhausted(Number queue, Tier tier) const {
  if (specs_[queue].quota == kNoQuota) return 0;
  Amounts wanted = unreported_[queue];
  bool outranks = false;
  for (const Book& book : books_) {
    const QueueLoad& load = load_of(book, queue);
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

Amounts QueueLedger::charge(const Book& book, std::size_t limit) const {
  Amounts most = to_amounts(load_of(book, limited_[limit]).used);
  for (const Grant& grant : book.grants) most = most_of(most, grant.allowances[limit]);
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
  const auto load = [&](ClusterId id) -> const QueueLoad& { return load_of(books_[id], queue); };
  std::vector<ClusterId> line(books_.size());
  std::iota(line.begin(), line.end(), 0);
  std::ranges::stable_sort(line, {}, [&](ClusterId id) {
    return std::tuple(!load(id).waits, load(id).first_tier, load(id).first_job);
  });
  const Amounts quota = limits_of(specs_[queue].quota);
  Amounts left = quota;
  Amounts uncharged = quota;
  std::vector<Amounts> targets(books_.size());
  for (const bool urgent : {true, false}) {
    for (const ClusterId id : line) {
      const QueueLoad& own = load(id);
      Amounts wanted =
          urgent ? least_of(own.ready, clusters[id].unreserved() + own.first_need) : own.unstarted;
      if (clusters[id].usable() == Resources() || !clusters[id].connected()) wanted = {};
      const Amounts more = least_of(left, at_least_zero(to_amounts(own.used) + wanted - targets[id]));
      targets[id] += more;
      left -= more;
      if (urgent) uncharged -= charge(books_[id], limit);
    }
  }
  uncharged = at_least_zero(uncharged);
  for (const ClusterId id : line) {
    const Amounts charged = charge(books_[id], limit);
    books_[id].due[limit] = least_of(targets[id], charged + uncharged);
    uncharged -= at_least_zero(books_[id].due[limit] - charged);
  }
}

bool QueueLedger::allowances_changed(ClusterId cluster) const {
  const Book& book = books_[cluster];
  return !book.heard || book.due != book.grants.back().allowances;
}

bool QueueLedger::contested(ClusterId cluster) const {
  const Book& book = books_[cluster];
  return !book.unreported.empty() || std::ranges::count_if(book.loads, [](const auto& entry) {
                                       return entry.second.unstarted.largest() > 0;
                                     }) > 1;
}

std::optional<QueueAllowances> QueueLedger::news_for(ClusterId cluster, std::uint64_t command) {
  Book& book = books_[cluster];
  QueueAllowances shares{capacity_, {}};
  for (Number queue = 0; queue < specs_.size(); ++queue) {
    const QueueSpec& spec = specs_[queue];
    QueueAllowance share{spec.name, spec.weight, {}, kNoQuota};
    if (specs_.size() > 1) share.elsewhere = used_[queue] - load_of(book, queue).used;
    if (spec.quota != kNoQuota) {
      const auto limit = static_cast<std::size_t>(std::ranges::find(limited_, queue) - limited_.begin());
      share.allowance = as_allowance(book.due[limit], spec.quota);
    }
    if (share != QueueAllowance{spec.name, 1, {}, kNoQuota}) shares.queues.push_back(std::move(share));
  }
  if (book.due != book.grants.back().allowances) {
    book.grants.push_back({command, book.due});
  } else if (book.heard == shares) {
    return std::nullopt;
  }
  return book.heard = std::move(shares);
}

}  // namespace fedsched
