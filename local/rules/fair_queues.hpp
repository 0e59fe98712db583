#pragma once

#include <map>
#include <optional>
#include <string>

#include "common/model/messages.hpp"
#include "common/scheduling/waiting_index.hpp"

namespace fedsched {

/// A cluster's ready tasks by queue, and how each queue stands: weighted dominant-resource fairness
/// (Ghodsi et al., NSDI 2011) over the whole federation.
class FairQueues {
 public:
  using Number = std::uint32_t;

  struct Entry {
    Number queue = 0;
    WaitingIndex::Handle handle = 0;
  };

  struct Queue {
    QueueAllowance terms;
    WaitingIndex ready;
    Resources used;
    Amounts ready_demand;
    Amounts unstarted_demand;
    std::int64_t jobs = 0;
    /// How many jobs of each priority have a ready task. Some counts may be 0.
    std::map<std::int32_t, std::int64_t> waiting;

    [[nodiscard]] bool has_quota() const { return terms.allowance != kNoQuota; }
    [[nodiscard]] Resources headroom() const { return most_of(terms.allowance - used, {}); }
  };

  explicit FairQueues(const Resources& capacity) : capacity_(capacity) { number_of(kDefaultQueue); }

  /// Adds the queue if it is new.
  Number number_of(const std::string& name);
  Queue& operator[](Number number) { return queues_[number]; }
  const Queue& operator[](Number number) const { return queues_[number]; }
  [[nodiscard]] Number size() const { return static_cast<Number>(queues_.size()); }

  void set_allowances(const QueueAllowances& allowances);
  /// Whether it has been given any.
  [[nodiscard]] bool has_allowances() const { return has_allowances_; }

  /// Its dominant share of the federation over its weight. The lowest goes first.
  [[nodiscard]] double weighted_share(Number number) const {
    const Queue& queue = queues_[number];
    return dominant_share(queue.used + queue.terms.elsewhere, capacity_) / queue.terms.weight;
  }

  /// Of the entries that `find(queue's number)` returns, the first by tier, by standing and by key.
  template <class Find>
  [[nodiscard]] std::optional<Entry> first(const Find& find) const {
    std::optional<Entry> best;
    for (Number number = 0; number < size(); ++number) {
      if (queues_[number].ready.empty()) continue;
      const std::optional<WaitingIndex::Handle> handle = find(number);
      if (handle && (!best || precedes({number, *handle}, *best))) best = {number, *handle};
    }
    return best;
  }

  /// How many instances, from 1 to `most`, a queue may start before it is another's turn.
  [[nodiscard]] std::int32_t fair_count(Number number, Tier tier, const Resources& demand,
                                        std::int32_t most) const;

  /// No ready task needs less of any resource. Needs a ready task.
  [[nodiscard]] Resources least_demand() const;
  /// The ready demand that the allowances do not cover.
  [[nodiscard]] Amounts beyond_quota() const;

  void count_waiting(Number number, std::int32_t priority, std::int64_t change);

 private:
  [[nodiscard]] bool precedes(Entry a, Entry b) const;

  /// The federation's, once it is known.
  Resources capacity_;
  bool has_allowances_ = false;
  std::vector<Queue> queues_;
  std::map<std::string, Number> numbers_;
};

}  // namespace fedsched
