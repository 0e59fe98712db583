#include "local/rules/fair_queues.hpp"

#include <algorithm>

namespace fedsched {

QueueId FairQueues::id_of(const std::string& name) {
  const auto [entry, added] = ids_.try_emplace(name, size());
  if (added) {
    queues_.emplace_back().terms.name = name;
    queues_.back().terms.firm_allowance = {};  // until the global agent has said more
    shares_.add();
  }
  return entry->second;
}

std::optional<QueueId> FairQueues::find(const std::string& name) const {
  const auto found = ids_.find(name);
  return found != ids_.end() ? std::optional(found->second) : std::nullopt;
}

void FairQueues::add_use(Time now, const QueuedJob& job, const Resources& more) {
  count(job, &Consumption::used, more);
  if (size() > 1)
    update_share(now, job.queue);  // the global agent sends the shares before a second queue's job
}

void FairQueues::add_orphaned_use(Time now, QueueId id, bool firm, const Resources& more) {
  Queue& queue = change(id);
  queue.all.used += more;
  queue.stopping += more;
  if (firm) queue.firm.used += more;
  if (size() > 1) update_share(now, id);
}

void FairQueues::update_share(Time now, QueueId id) {
  const Amounts used = to_amounts(queues_[id].all.used + queues_[id].terms.elsewhere);
  shares_.set_use(now, id, dominant_share(used, capacity_), is_owed(used, queues_[id].terms.guarantee));
}

void FairQueues::set_allowances(Time now, const QueueAllowances& allowances) {
  capacity_ = allowances.capacity;
  shares_.set_half_life(allowances.half_life);
  for (QueueId id = 0; !allowances.changes_only && id < size(); ++id) {
    QueueAllowance& terms = queues_[id].terms;
    terms.elsewhere = {};
    terms.allowance = kNoQuota;  // a queue that still has one is listed
    update_share(now, id);
  }
  for (const QueueAllowance& terms : allowances.queues) {
    const QueueId id = id_of(terms.name);
    queues_[id].terms = terms;
    const bool is_limited = queues_[id].has_quota() || terms.firm_allowance != kNoQuota;
    if (is_limited && std::ranges::count(limited_, id) == 0) limited_.push_back(id);
    const Amounts used = to_amounts(queues_[id].all.used + terms.elsewhere);
    shares_.set(now, id,
                {terms.weight, dominant_share(used, capacity_), terms.past, is_owed(used, terms.guarantee)});
  }
}

Amounts FairQueues::beyond_quota() const {
  const auto beyond = [](const Consumption& work, const Resources& allowance) {
    const Amounts headroom = to_amounts(most_of(allowance - work.used, {}));
    const Amounts wanted = only_named_in(work.ready, allowance);
    double covered = 1;
    for (std::size_t r = 0; r < kResourceCount; ++r) {
      if (wanted[r] > headroom[r]) covered = std::min(covered, headroom[r] / wanted[r]);
    }
    for (const auto& [name, amount] : wanted.named.entries()) {
      if (amount > headroom.named[name]) covered = std::min(covered, headroom.named[name] / amount);
    }
    return work.ready * (1 - covered);
  };
  Amounts sum;
  for (const QueueId id : limited_) {
    const Queue& queue = queues_[id];
    sum += most_of(beyond(queue.all, queue.terms.allowance), beyond(queue.firm, queue.terms.firm_allowance));
  }
  return sum;
}

void FairQueues::count_waiting(QueueId id, std::int32_t priority, std::int64_t more) {
  std::map<std::int32_t, std::int64_t>& waiting = change(id).waiting;
  // The usual priority keeps its entry, which saves an allocation for each job.
  const std::int64_t count = waiting[priority] += more;
  if (count == 0 && priority != 0) waiting.erase(priority);
}

void FairQueues::forget_changes() {
  for (const QueueId id : changes_) queues_[id].changed = false;
  changes_.clear();
}

}  // namespace fedsched
