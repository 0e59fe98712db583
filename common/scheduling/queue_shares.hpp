#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "common/base/time.hpp"

namespace fedsched {

/// A queue's number. Each agent numbers the queues for itself, from 0.
using QueueId = std::uint32_t;

/// A cluster follows the queues' shares only to within this much of the federation, which saves it from
/// splitting every task and from hearing of every start elsewhere.
inline constexpr double kShareTolerance = 0.01;

/// QueueShares rank the queues by weighted dominant-resource fairness (Ghodsi et al., NSDI 2011), with a
/// memory. A queue's *use* is its dominant share of the federation now, and its *past* is an exponentially
/// weighted average of its use. Its *share* is their sum divided by its weight, and the lowest goes first.
/// The share of a queue that is below its guarantee is 0.
class QueueShares {
 public:
  struct Terms {
    double weight = 1;
    double use = 0;
    double past = 0;
    /// Whether the queue is below its guarantee.
    bool owed = false;
  };

  QueueId add();
  void set_half_life(Time half_life) { half_life_ = half_life; }
  void set(Time now, QueueId queue, const Terms& terms);
  void set_use(Time now, QueueId queue, double use, bool owed) {
    set(now, queue, {queues_[queue].terms.weight, use, past(now, queue), owed});
  }
  /// A queue's past is brought up to date when its use changes. This does so for all, if it is long since.
  void advance(Time now);

  [[nodiscard]] double operator[](QueueId queue) const { return queues_[queue].share; }
  [[nodiscard]] double past(Time now, QueueId queue) const;
  /// The queues, from the lowest share up.
  [[nodiscard]] std::span<const QueueId> in_order() const { return order_; }
  /// The same, without those whose share is lower than this queue's.
  [[nodiscard]] std::span<const QueueId> from(QueueId queue) const;

 private:
  struct Queue {
    Terms terms;
    /// When `past` was last brought up to date.
    Time updated = 0;
    double share = 0;
    std::size_t position = 0;
  };

  Time half_life_ = 0;
  Time advanced_ = 0;
  std::vector<Queue> queues_;
  std::vector<QueueId> order_;
};

}  // namespace fedsched
