#pragma once

#include <map>
#include <optional>
#include <string>

#include "common/model/messages.hpp"
#include "common/scheduling/waiting_index.hpp"

namespace fedsched {

/// FairQueues holds each named queue's ready tasks and usage in one cluster, and says which queue goes first.
/// The rule is weighted dominant-resource fairness (Ghodsi et al., NSDI 2011) over the whole federation.
class FairQueues {
 public:
  using Number = std::uint32_t;

  /// A ready task's entry in its queue's index.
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

  /// Returns the queue's number, and adds the queue if it is new.
  Number number_of(const std::string& name);
  Queue& operator[](Number number) { return queues_[number]; }
  const Queue& operator[](Number number) const { return queues_[number]; }
  [[nodiscard]] Number size() const { return static_cast<Number>(queues_.size()); }

  void set_allowances(const QueueAllowances& allowances);
  /// Whether the global agent has sent any allowances.
  [[nodiscard]] bool has_allowances() const { return has_allowances_; }

  /// The queue's dominant share of the federation, divided by its weight. The lowest goes first.
  [[nodiscard]] double weighted_share(Number number) const {
    const Queue& queue = queues_[number];
    return dominant_share(queue.used + queue.terms.elsewhere, capacity_) / queue.terms.weight;
  }

  /// Returns, of the entries that `find(queue's number)` returns, the first by tier, by weighted share and by
  /// key.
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

  /// How many instances, from 1 to `most`, a queue may start before its weighted share passes that of another
  /// queue that waits.
  [[nodiscard]] std::int32_t fair_count(Number number, Tier tier, const Resources& demand,
                                        std::int32_t most) const;

  /// No ready task needs less of any resource. Some task must be ready.
  [[nodiscard]] Resources least_demand() const;
  /// The ready demand that the allowances do not cover.
  [[nodiscard]] Amounts beyond_quota() const;

  void count_waiting(Number number, std::int32_t priority, std::int64_t change);

 private:
  [[nodiscard]] bool precedes(Entry a, Entry b) const;

  /// The federation's capacity once allowances have come, and the cluster's until then.
  Resources capacity_;
  bool has_allowances_ = false;
  std::vector<Queue> queues_;
  std::map<std::string, Number> numbers_;
};

}  // namespace fedsched
