#include "common/scheduling/queue_shares.hpp"

#include <algorithm>
#include <cmath>

namespace fedsched {

QueueId QueueShares::add() {
  const auto queue = static_cast<QueueId>(queues_.size());
  queues_.emplace_back().position = queue;
  order_.push_back(queue);
  set(0, queue, {});
  return queue;
}

void QueueShares::set(Time now, QueueId queue, const Terms& terms) {
  Queue& own = queues_[queue];
  own.terms = terms;
  own.updated = now;
  own.share = terms.owed ? 0 : (terms.use + terms.past) / terms.weight;
  const auto swap_with = [&](std::size_t position) {
    std::swap(order_[own.position], order_[position]);
    std::swap(queues_[order_[own.position]].position, own.position);
  };
  while (own.position > 0 && own.share < (*this)[order_[own.position - 1]]) swap_with(own.position - 1);
  while (own.position + 1 < order_.size() && (*this)[order_[own.position + 1]] < own.share)
    swap_with(own.position + 1);
}

void QueueShares::advance(Time now) {
  constexpr Time kUpdatesPerHalfLife = 256;
  if (half_life_ <= 0 || now - advanced_ <= half_life_ / kUpdatesPerHalfLife) return;
  advanced_ = now;
  for (QueueId queue = 0; queue < queues_.size(); ++queue)
    set_use(now, queue, queues_[queue].terms.use, queues_[queue].terms.owed);
}

double QueueShares::past(Time now, QueueId queue) const {
  const auto& [terms, updated, share, position] = queues_[queue];
  if (half_life_ <= 0) return 0;
  if (now <= updated) return terms.past;
  const double half_lives = static_cast<double>(now - updated) / static_cast<double>(half_life_);
  return terms.use + ((terms.past - terms.use) * std::exp2(-half_lives));
}

std::span<const QueueId> QueueShares::from(QueueId queue) const {
  std::size_t first = queues_[queue].position;
  while (first > 0 && (*this)[order_[first - 1]] == (*this)[queue]) --first;
  return in_order().subspan(first);
}

}  // namespace fedsched
