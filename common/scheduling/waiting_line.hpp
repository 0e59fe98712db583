#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "common/scheduling/backfill.hpp"
#include "common/scheduling/pools.hpp"
#include "common/scheduling/queue_shares.hpp"
#include "common/scheduling/waiting_index.hpp"

namespace fedsched {

/// A WaitingLine says who goes first: the lower tier, then the queue with the lower share, then the lower
/// rank. The global agent keeps its jobs in one, and each local agent its tasks.
///
/// Each pool has a *section* for each queue, and an index of all its entries. A search asks that index first,
/// and visits the sections, from the lowest share up, only if something fits.
class WaitingLine {
 public:
  using Handle = std::uint32_t;

  struct Entry {
    PoolId pool = 0;
    QueueId queue = 0;
    WaitingIndex::Shape shape;
    OrderKey key;
    Time length = 0;
    JobId job = 0;
    /// The caller's own id for the entry.
    std::uint64_t item = 0;

    /// The entry's key if only age counts in place of its rank.
    [[nodiscard]] OrderKey age() const { return {static_cast<double>(job), key.sequence, key.tier}; }
  };

  struct Section {
    WaitingIndex by_rank;
    std::multimap<OrderKey, Handle> by_age;

    [[nodiscard]] Handle first() const { return static_cast<Handle>(by_rank.front()); }
    [[nodiscard]] Handle oldest() const { return by_age.begin()->second; }
    [[nodiscard]] Tier tier() const { return by_age.empty() ? kLastTier : by_age.begin()->first.tier; }
  };

  /// `shares` must outlive the line.
  explicit WaitingLine(const QueueShares& shares) : shares_(shares) {}

  /// The handle is valid until the entry is erased.
  Handle insert(const Entry& entry);
  void erase(Handle handle);
  void set_rank(Handle handle, double rank);

  [[nodiscard]] bool empty() const { return busy_pools_.empty(); }
  const Entry& operator[](Handle handle) const { return entries_[handle].entry; }
  /// The pools that have entries.
  [[nodiscard]] std::span<const PoolId> pools() const { return busy_pools_; }
  /// Null if the queue has no entry in the pool.
  [[nodiscard]] const Section* section(PoolId pool, QueueId queue) const {
    const auto& sections = pools_[pool].sections;
    return queue < sections.size() && sections[queue] && !sections[queue]->by_age.empty()
               ? sections[queue].get()
               : nullptr;
  }
  /// The queue's first entry in any pool.
  [[nodiscard]] std::optional<Handle> front(QueueId queue) const;
  /// The lowest tier of any entry, or kLastTier.
  [[nodiscard]] Tier first_tier() const;
  /// No entry needs less of any resource.
  [[nodiscard]] Resources least_demand() const;

  /// Whether `a` is ahead of `b`. With `by_age`, the older job is ahead in place of the lower rank.
  [[nodiscard]] bool precedes(const Entry& a, const Entry& b, bool by_age = false) const;

  /// Returns the first entry that the caller `admits` and that is no longer than its `window`; see
  /// `WaitingIndex::first`. Both take a handle. `window` must not depend on the entry's queue, and `admits`
  /// must answer alike for a queue's entries of one shape.
  template <class Bound, class Window, class Admits>
  [[nodiscard]] std::optional<Handle> first(const Bound& bound, const Window& window,
                                            const Admits& admits) const {
    const auto of_any_queue = [&](std::uint64_t item) { return window(static_cast<Handle>(item)); };
    const auto find = [&](const Section& section) { return first_in(section, bound, window, admits); };
    std::optional<Handle> best;
    for (const PoolId pool : busy_pools_) {
      const WaitingIndex& all = pools_[pool].all;
      const auto lead = pools_[pool].busy_sections == 1 ? all.front() : all.first(bound, of_any_queue);
      const std::optional<Handle> found = lead ? first_over_sections(*lead, false, find) : std::nullopt;
      if (found && (!best || precedes((*this)[*found], (*this)[*best]))) best = found;
    }
    return best;
  }

  /// Does the same within one section.
  template <class Bound, class Window, class Admits>
  [[nodiscard]] static std::optional<Handle> first_in(const Section& section, const Bound& bound,
                                                      const Window& window, const Admits& admits) {
    const std::optional<std::uint64_t> found = section.by_rank.first(bound, [&](std::uint64_t item) {
      return admits(static_cast<Handle>(item)) ? window(static_cast<Handle>(item)) : kNoRoom;
    });
    return found ? std::optional(static_cast<Handle>(*found)) : std::nullopt;
  }

  /// Returns the section's first or oldest entry or, unless the caller `admits` that, the first that it does.
  template <class Admits>
  [[nodiscard]] static std::optional<Handle> head_of(const Section& section, bool by_age,
                                                     const Admits& admits) {
    const auto any_length = [](const auto& /*demand_or_entry*/) { return kNever; };
    const Handle head = by_age ? section.oldest() : section.first();
    return admits(head) ? head : first_in(section, any_length, any_length, admits);
  }

  /// Replaces `heads` with each pool's first entry that the caller `admits`, whether or not it fits. They
  /// are in the order of the line.
  template <class Admits>
  void find_heads(bool by_age, const Admits& admits, std::vector<Handle>& heads) const {
    const auto find = [&](const Section& section) { return head_of(section, by_age, admits); };
    heads.clear();
    for (const PoolId pool : busy_pools_) {
      if (const auto head = first_over_sections(pools_[pool].all.front(), by_age, find))
        heads.push_back(*head);
    }
    if (heads.size() > 1)
      std::ranges::sort(heads, [&](Handle a, Handle b) { return precedes((*this)[a], (*this)[b], by_age); });
  }

 private:
  struct Pool {
    /// Keyed by age, so that a change of rank costs nothing here.
    WaitingIndex all;
    /// By queue; null until the queue has had an entry.
    std::vector<std::unique_ptr<Section>> sections;
    std::size_t busy_sections = 0;
  };
  struct Filed {
    Entry entry;
    WaitingIndex::Handle in_pool = 0;
    WaitingIndex::Handle in_section = 0;
    std::multimap<OrderKey, Handle>::iterator by_age;
  };

  /// Returns the first of what `find` returns for the sections of a pool. `lead` is an entry of that pool,
  /// and nothing that `find` returns has a lower tier.
  template <class Find>
  [[nodiscard]] std::optional<Handle> first_over_sections(std::uint64_t lead, bool by_age,
                                                          const Find& find) const {
    const Entry& leader = (*this)[static_cast<Handle>(lead)];
    std::optional<Handle> best = find(*pools_[leader.pool].sections[leader.queue]);
    if (pools_[leader.pool].busy_sections == 1) return best;
    for (const QueueId queue : shares_.in_order()) {
      const Tier to_beat = best ? (*this)[*best].key.tier : kLastTier;
      const bool is_behind = best && shares_[queue] > shares_[(*this)[*best].queue];
      if (is_behind && to_beat == leader.key.tier) break;
      const Section* const other = queue != leader.queue ? section(leader.pool, queue) : nullptr;
      if (other == nullptr || other->tier() > to_beat - (is_behind ? 1 : 0)) continue;
      const std::optional<Handle> found = find(*other);
      if (found && (!best || precedes((*this)[*found], (*this)[*best], by_age))) best = found;
    }
    return best;
  }

  const QueueShares& shares_;
  Slab<Filed> entries_;
  std::vector<Pool> pools_;
  std::vector<PoolId> busy_pools_;
};

}  // namespace fedsched
