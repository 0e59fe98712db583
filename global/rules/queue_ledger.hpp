#pragma once

#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common/model/messages.hpp"
#include "global/cluster_view.hpp"

namespace fedsched {

/// The QueueLedger records what each queue uses in each cluster, and divides each queue's quota into an
/// *allowance* for each cluster.
///
/// A cluster is charged for an allowance until it has acknowledged a lower one and its instances are within
/// that. So the quota holds however late the messages are.
class QueueLedger {
 public:
  using Number = std::uint32_t;

  QueueLedger(const std::vector<QueueSpec>& listed, std::size_t clusters, const Resources& capacity);

  /// Returns the queue's number, and adds the queue if it is new. Returns nothing if there are too many.
  std::optional<Number> number_of(const std::string& name);
  [[nodiscard]] const QueueSpec& spec(Number queue) const { return specs_[queue]; }
  [[nodiscard]] bool has_quotas() const { return !limited_.empty(); }

  [[nodiscard]] Number size() const { return static_cast<Number>(specs_.size()); }

  /// Notes a cluster that is new, or whose commands are counted from 0 again. It stays charged for what it
  /// may hold.
  void renew(ClusterId cluster, const Resources& federation);
  /// Notes that the cluster uses nothing any more.
  void vacate(ClusterId cluster);
  void update(ClusterId cluster, const Report& report);
  /// Counts a job that is being sent. `command` is the number of its Assign.
  void note_assign(ClusterId cluster, std::uint64_t command, const RoutedJob& job);

  /// Returns what the cluster last reported, by queue. Queues without jobs there are left out.
  [[nodiscard]] const std::map<Number, QueueLoad>& loads(ClusterId cluster) const {
    return accounts_[cluster].loads;
  }
  /// Returns what the queue uses, plus the demand of its jobs that are on their way.
  [[nodiscard]] Amounts taken(Number queue) const;
  /// Returns `taken` as a dominant share of the federation, over the queue's weight. The lowest goes first.
  [[nodiscard]] double weighted_share(Number queue) const {
    return dominant_share(taken(queue), capacity_) / specs_[queue].weight;
  }
  /// Returns a bit for each resource whose whole quota is wanted by work that goes before a job of this tier.
  [[nodiscard]] unsigned exhausted(Number queue, Tier tier) const;

  /// Divides the quotas anew.
  void allot(std::span<const ClusterView> clusters);
  [[nodiscard]] bool allowances_changed(ClusterId cluster) const;
  /// Whether the use of the other clusters could change a choice of this one.
  [[nodiscard]] bool contested(ClusterId cluster) const;
  /// Returns what to send the cluster as its command number `command`, or nothing if it has been sent just
  /// that.
  std::optional<QueueAllowances> update_for(ClusterId cluster, std::uint64_t command);

 private:
  struct Grant {
    std::uint64_t command = 0;
    /// In the order of `limited_`.
    std::vector<Amounts> allowances;
  };
  struct Sent {
    std::uint64_t command;
    Number queue;
    Amounts demand;
  };
  /// What the ledger keeps of one cluster.
  struct Account {
    std::map<Number, QueueLoad> loads;
    /// The last grant that the cluster has acknowledged, and those sent since.
    std::deque<Grant> grants;
    /// The allowances that it is to have, in the order of `limited_`.
    std::vector<Amounts> due;
    std::deque<Sent> unreported;
    std::optional<QueueAllowances> last_sent;
  };

  [[nodiscard]] static const QueueLoad& load_of(const Account& account, Number queue);
  void pop_unreported(Account& account);
  /// Returns the most that the cluster may be using of the quota of queue `limited_[limit]`.
  [[nodiscard]] Amounts charge(const Account& account, std::size_t limit) const;
  void allot(std::size_t limit, std::span<const ClusterView> clusters);

  Resources capacity_;
  std::vector<QueueSpec> specs_;
  std::map<std::string, Number> numbers_;
  /// The queues with a quota.
  std::vector<Number> limited_;
  std::vector<Account> accounts_;
  /// By queue, over all clusters.
  std::vector<Resources> used_;
  std::vector<Amounts> unreported_;
};

}  // namespace fedsched
