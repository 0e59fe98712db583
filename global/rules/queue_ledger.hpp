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

/// What each queue holds in each cluster, and which part of its quota each cluster may use.
///
/// A cluster is charged for an allowance until it has acknowledged a lower one and its instances are within
/// that. So the quota holds however late the messages are.
class QueueLedger {
 public:
  using Number = std::uint32_t;

  QueueLedger(const std::vector<QueueSpec>& listed, std::size_t clusters, const Resources& capacity);

  /// Adds the queue if it is new. Nothing if there are too many.
  std::optional<Number> number_of(const std::string& name);
  [[nodiscard]] const QueueSpec& spec(Number queue) const { return specs_[queue]; }
  [[nodiscard]] bool has_quotas() const { return !limited_.empty(); }

  [[nodiscard]] Number size() const { return static_cast<Number>(specs_.size()); }

  /// For a cluster that is new, or whose commands are counted from 0 again. It stays charged for what it may
  /// hold.
  void renew(ClusterId cluster, const Resources& federation);
  /// It holds nothing any more.
  void vacate(ClusterId cluster);
  void update(ClusterId cluster, const Report& report);
  /// `command` is the number of its Assign.
  void note_assign(ClusterId cluster, std::uint64_t command, const RoutedJob& job);

  /// As last reported, by queue. Those without jobs there are left out.
  [[nodiscard]] const std::map<Number, QueueLoad>& loads(ClusterId cluster) const {
    return accounts_[cluster].loads;
  }
  /// What it holds, and may take with the jobs on their way.
  [[nodiscard]] Amounts taken(Number queue) const;
  /// That as a dominant share of the federation, over its weight.
  [[nodiscard]] double weighted_share(Number queue) const {
    return dominant_share(taken(queue), capacity_) / specs_[queue].weight;
  }
  /// A bit for each resource of which what goes before a job of this tier wants the whole quota.
  [[nodiscard]] unsigned exhausted(Number queue, Tier tier) const;

  /// Divides the quotas anew.
  void allot(std::span<const ClusterView> clusters);
  [[nodiscard]] bool allowances_changed(ClusterId cluster) const;
  /// Whether the use of the other clusters could change a choice of this one.
  [[nodiscard]] bool contested(ClusterId cluster) const;
  /// What to send it as command number `command`, unless it has heard just that.
  std::optional<QueueAllowances> update_for(ClusterId cluster, std::uint64_t command);

 private:
  struct Grant {
    std::uint64_t command = 0;
    /// As `limited_`.
    std::vector<Amounts> allowances;
  };
  struct Sent {
    std::uint64_t command;
    Number queue;
    Amounts demand;
  };
  struct Account {
    std::map<Number, QueueLoad> loads;
    /// The last that it has acknowledged, and those since.
    std::deque<Grant> grants;
    std::vector<Amounts> due;
    std::deque<Sent> unreported;
    std::optional<QueueAllowances> last_sent;
  };

  [[nodiscard]] static const QueueLoad& load_of(const Account& account, Number queue);
  void pop_unreported(Account& account);
  /// The most that the cluster may hold of the quota of queue `limited_[limit]`.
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
