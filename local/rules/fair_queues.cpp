#include "local/rules/fair_queues.hpp"

#include <algorithm>
#include <cmath>

namespace fedsched {

FairQueues::Number FairQueues::number_of(const std::string& name) {
  const auto [entry, added] = numbers_.try_emplace(name, size());
  if (added) queues_.emplace_back().terms.name = name;
  return entry->second;
}

void FairQueues::set_allowances(const QueueAllowances& allowances) {
  has_allowances_ = true;
  capacity_ = allowances.capacity;
  for (Queue& queue : queues_) queue.terms.elsewhere = {};
  for (const QueueAllowance& terms : allowances.queues) {
    const Number number = number_of(terms.name);
    queues_[number].terms = terms;
  }
}

bool FairQueues::precedes(Entry a, Entry b) const {
  const OrderKey first = queues_[a.queue].ready.key(a.handle);
  const OrderKey second = queues_[b.queue].ready.key(b.handle);
  if (first.tier == second.tier && weighted_share(a.queue) != weighted_share(b.queue))
    return weighted_share(a.queue) < weighted_share(b.queue);
  return first < second;
}

std::int32_t FairQueues::fair_count(Number number, Tier tier, const Resources& demand,
                                    std::int32_t most) const {
  if (size() == 1) return most;
  const double own = weighted_share(number);
  const double step = dominant_share(demand, capacity_) / queues_[number].terms.weight;
  double count = most;
  for (Number other = 0; other < size() && step > 0; ++other) {
    const WaitingIndex& ready = queues_[other].ready;
    // A queue with a lower share has been passed over, so nothing of it fits.
    if (other == number || ready.empty() || ready.key(ready.front()).tier > tier ||
        weighted_share(other) < own)
      continue;
    count = std::min(count, std::floor((weighted_share(other) - own) / step));
  }
  return std::max(1, static_cast<std::int32_t>(count));
}

Resources FairQueues::least_demand() const {
  Resources least = kNoQuota;
  for (const Queue& queue : queues_) least = least_of(least, queue.ready.least_demand());
  return least;
}

Amounts FairQueues::beyond_quota() const {
  Amounts beyond;
  for (const Queue& queue : queues_) {
    if (!queue.has_quota() || queue.ready.empty()) continue;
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

void FairQueues::count_waiting(Number number, std::int32_t priority, std::int64_t change) {
  std::map<std::int32_t, std::int64_t>& waiting = queues_[number].waiting;
  // The usual priority keeps its entry, which saves an allocation for each job.
  const std::int64_t count = waiting[priority] += change;
  if (count == 0 && priority != 0) waiting.erase(priority);
}

}  // namespace fedsched
