#pragma once

#include <map>

#include "common/scheduling/queue_shares.hpp"
#include "global/rules/quota_divider.hpp"

namespace fedsched {

/// FirmLimits keep work that cannot be preempted out of the idle guarantees, so that those can always be
/// taken back. A queue's firm work may use its own guarantee, and a part of the *commons*: the capacity that
/// no queue is guaranteed.
///
/// The commons are divided among the queues just as a quota is among the clusters, and each queue's limit is
/// then divided among the clusters. So the limits hold however late the messages are.
class FirmLimits {
 public:
  /// A queue's firm work, by cluster.
  struct QueueDemand {
    QueueId queue = 0;
    Resources guarantee;
    double share = 0;
    std::vector<QuotaDivider::Demand> clusters;
  };

  /// `guaranteed` is the sum of all guarantees.
  explicit FirmLimits(Resources guaranteed) : guaranteed_(std::move(guaranteed)) {}

  [[nodiscard]] const Resources& guaranteed() const { return guaranteed_; }
  void set_capacity(const Resources& capacity) { commons_ = most_of(capacity - guaranteed_, {}); }
  /// The quota that holds for the firm work of a queue while other queues' takes this much of the commons.
  [[nodiscard]] Resources limit(const Resources& guarantee, const Resources& taken = {}) const {
    return quota_on(guaranteed_, guarantee + most_of(commons_ - taken, {}));
  }
  /// The allowance of a queue that has no divider.
  [[nodiscard]] Resources no_allowance() const {
    return guaranteed_ == Resources() ? kNoQuota : quota_on(guaranteed_, {});
  }

  /// Gives a queue a divider, unless it has one. It needs one from its first firm job on.
  void open(QueueId queue, std::size_t clusters) { dividers_.try_emplace(queue, no_allowance(), clusters); }
  [[nodiscard]] std::map<QueueId, QuotaDivider>& dividers() { return dividers_; }
  [[nodiscard]] const std::map<QueueId, QuotaDivider>& dividers() const { return dividers_; }

  /// Divides the limits anew. `demands` has an entry for each queue that has a divider.
  void divide(std::vector<QueueDemand> demands);

 private:
  Resources guaranteed_;
  Resources commons_;
  std::map<QueueId, QuotaDivider> dividers_;
};

}  // namespace fedsched
