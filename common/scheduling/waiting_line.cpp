#include "common/scheduling/waiting_line.hpp"

#include <algorithm>

namespace fedsched {

WaitingLine::Handle WaitingLine::insert(const Entry& entry) {
  if (entry.pool >= pools_.size()) pools_.resize(entry.pool + 1);
  Pool& pool = pools_[entry.pool];
  if (entry.queue >= pool.sections.size()) pool.sections.resize(entry.queue + 1);
  if (!pool.sections[entry.queue]) pool.sections[entry.queue] = std::make_unique<Section>();
  Section& own = *pool.sections[entry.queue];
  if (own.by_age.empty() && pool.busy_sections++ == 0) busy_pools_.push_back(entry.pool);
  const Handle handle = entries_.acquire();
  entries_[handle] = {entry, pool.all.insert(entry.shape, entry.age(), entry.length, handle),
                      own.by_rank.insert(entry.shape, entry.key, entry.length, handle),
                      own.by_age.emplace_hint(own.by_age.end(), entry.age(), handle)};
  return handle;
}

void WaitingLine::erase(Handle handle) {
  const Filed& filed = entries_[handle];
  Pool& pool = pools_[filed.entry.pool];
  Section& own = *pool.sections[filed.entry.queue];
  pool.all.erase(filed.in_pool);
  own.by_rank.erase(filed.in_section);
  own.by_age.erase(filed.by_age);
  if (own.by_age.empty() && --pool.busy_sections == 0) std::erase(busy_pools_, filed.entry.pool);
  entries_.release(handle);
}

void WaitingLine::set_rank(Handle handle, double rank) {
  Filed& filed = entries_[handle];
  filed.entry.key.rank = rank;
  pools_[filed.entry.pool].sections[filed.entry.queue]->by_rank.set_rank(filed.in_section, rank);
}

std::optional<WaitingLine::Handle> WaitingLine::front(QueueId queue) const {
  std::optional<Handle> best;
  for (const PoolId pool : busy_pools_) {
    const Section* const own = section(pool, queue);
    if (own != nullptr && (!best || (*this)[own->first()].key < (*this)[*best].key)) best = own->first();
  }
  return best;
}

Tier WaitingLine::first_tier() const {
  Tier tier = kLastTier;
  for (const PoolId pool : busy_pools_)
    tier = std::min(tier, (*this)[static_cast<Handle>(pools_[pool].all.front())].key.tier);
  return tier;
}

Resources WaitingLine::least_demand() const {
  Resources least = kNoQuota;
  for (const PoolId pool : busy_pools_) least = least_of(least, pools_[pool].all.least_demand());
  return least;
}

bool WaitingLine::precedes(const Entry& a, const Entry& b, bool by_age) const {
  if (a.key.tier == b.key.tier && shares_[a.queue] != shares_[b.queue])
    return shares_[a.queue] < shares_[b.queue];
  return by_age ? a.age() < b.age() : a.key < b.key;
}

}  // namespace fedsched
