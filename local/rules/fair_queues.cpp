#include "local/rules/fair_queues.hpp"

#include <algorithm>

namespace fedsched {

QueueId FairQueues::id_of(const std::string& name) {
  const auto [entry, added] = ids_.try_emplace(name, size());
  if (added) {
    queues_.emplace_back().terms.name = name;
    shares_.add();
  }
  return entry->second;
}

void FairQueues::add_use(Time now, QueueId id, const Resources& more) {
  change(id).used += more;
  if (size() > 1) update_share(now, id);  // the global agent sends the shares before a second queue's job
}

void FairQueues::update_share(Time now, QueueId id) {
  shares_.set_use(now, id, dominant_share(queues_[id].used + queues_[id].terms.elsewhere, capacity_));
}

void FairQueues::set_allowances(Time now, const QueueAllowances& allowances) {
  capacity_ = allowances.capacity;
  shares_.set_half_life(allowances.half_life);
  for (QueueId id = 0; !allowances.changes_only && id < size(); ++id) {
    queues_[id].terms.elsewhere = {};
    update_share(now, id);
  }
  for (const QueueAllowance& terms : allowances.queues) {
    const QueueId id = id_of(terms.name);
    queues_[id].terms = terms;
    if (queues_[id].has_quota() && std::ranges::count(limited_, id) == 0) limited_.push_back(id);
    shares_.set(now, id,
                {terms.weight, dominant_share(queues_[id].used + terms.elsewhere, capacity_), terms.past});
  }
}

Amounts FairQueues::beyond_quota() const {
  Amounts beyond;
  for (const QueueId id : limited_) {
    const Queue& queue = queues_[id];
    const Amounts headroom = to_amounts(queue.headroom());
    double covered = 1;
    for (std::size_t r = 0; r < kResourceCount; ++r) {
      if (queue.ready_demand[r] > headroom[r])
        covered = std::min(covered, headroom[r] / queue.ready_demand[r]);
    }
    beyond += queue.ready_demand * (1 - covered);
  }
  return beyond;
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
