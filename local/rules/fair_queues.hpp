#pragma once

#include <map>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "common/model/messages.hpp"
#include "common/scheduling/queue_shares.hpp"
#include "local/queue/queued_job.hpp"

namespace fedsched {

/// FairQueues holds what each named queue uses and wants in one cluster, and its allowance. From that, and
/// from what the global agent says of the other clusters, it keeps the queues' shares of the whole
/// federation.
class FairQueues {
 public:
  struct Queue {
    QueueAllowance terms;
    // These three are as in a QueueLoad.
    Consumption all;
    Consumption firm;
    Resources stopping;
    std::int64_t jobs = 0;
    /// How many entries of each priority the queue has in the line. Some counts may be 0.
    std::map<std::int32_t, std::int64_t> waiting;
    bool changed = false;

    [[nodiscard]] bool has_quota() const { return terms.allowance != kNoQuota; }
  };

  explicit FairQueues(Resources capacity) : capacity_(std::move(capacity)) {}

  /// Returns the queue's id, and adds the queue if it is new.
  QueueId id_of(const std::string& name);
  [[nodiscard]] std::optional<QueueId> find(const std::string& name) const;
  const Queue& operator[](QueueId id) const { return queues_[id]; }
  [[nodiscard]] QueueId size() const { return static_cast<QueueId>(queues_.size()); }
  [[nodiscard]] const QueueShares& shares() const { return shares_; }
  /// How much a queue's share grows when it takes `demand`.
  [[nodiscard]] double share_of(QueueId id, const Resources& demand) const {
    return dominant_share(demand, capacity_) / queues_[id].terms.weight;
  }
  [[nodiscard]] bool has_quotas() const { return !limited_.empty(); }
  /// The ready demand that the allowances do not cover.
  [[nodiscard]] Amounts beyond_quota() const;

  /// Returns the queue for a change of its demand or its jobs, and lists it among the `changes`.
  Queue& change(QueueId id) {
    if (!std::exchange(queues_[id].changed, true)) changes_.push_back(id);
    return queues_[id];
  }
  /// Adds to one figure of what the job's queue consumes.
  template <class Vector>
  void count(const QueuedJob& job, Vector Consumption::* figure, const Vector& more) {
    Queue& queue = change(job.queue);
    queue.all.*figure += more;
    if (job.firm) queue.firm.*figure += more;
  }
  void add_use(Time now, const QueuedJob& job, const Resources& more);
  /// Counts what the instances of a job that is gone hold while they are being stopped.
  void add_orphaned_use(Time now, QueueId id, bool firm, const Resources& more);
  void count_waiting(QueueId id, std::int32_t priority, std::int64_t more);
  void set_allowances(Time now, const QueueAllowances& allowances);
  void advance(Time now) { shares_.advance(now); }

  /// The queues that have changed since `forget_changes`.
  [[nodiscard]] std::span<const QueueId> changes() const { return changes_; }
  void forget_changes();

 private:
  void update_share(Time now, QueueId id);

  /// The federation's capacity once allowances have come, and the cluster's until then.
  Resources capacity_;
  std::vector<Queue> queues_;
  std::unordered_map<std::string, QueueId> ids_;
  QueueShares shares_;
  std::vector<QueueId> changes_;
  /// The queues that have had a quota, or a limit on firm work.
  std::vector<QueueId> limited_;
};

}  // namespace fedsched
