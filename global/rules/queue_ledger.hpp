#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "global/cluster_view.hpp"
#include "global/rules/firm_limits.hpp"

namespace fedsched {

/// The QueueLedger records what each queue uses and wants in each cluster. From that it keeps the queues'
/// fair shares, and works out what each cluster must be told of them, of the quotas and of the guarantees.
class QueueLedger {
 public:
  QueueLedger(const Rules& rules, std::size_t clusters, const Resources& capacity);

  /// Returns the queue's id, and adds the queue if it is new. Returns nothing if there are too many.
  std::optional<QueueId> id_of(const std::string& name);
  [[nodiscard]] bool knows(const std::string& name) const { return ids_.contains(name); }
  /// Returns the defaults for a queue that is not known.
  [[nodiscard]] const QueueSpec& spec_named(const std::string& name) const;
  /// Returns why a job may not name this queue: the queues are strict, or there are too many.
  [[nodiscard]] std::optional<std::string> objection_to(const std::string& name) const;
  [[nodiscard]] bool is_preemptible_by_default(const std::string& name) const {
    return spec_named(name).preemptible;
  }
  [[nodiscard]] Time burst_after(const std::string& name) const { return spec_named(name).burst_after; }
  [[nodiscard]] const QueueSpec& spec(QueueId queue) const { return queues_[queue].spec; }
  [[nodiscard]] QueueId size() const { return static_cast<QueueId>(queues_.size()); }
  [[nodiscard]] const QueueShares& shares() const { return shares_; }
  /// Returns what the queue uses, plus the demand of its jobs that are on their way.
  [[nodiscard]] Amounts taken(QueueId queue) const {
    return to_amounts(queues_[queue].used) + queues_[queue].unreported;
  }
  /// Returns what the cluster last reported of the queue.
  [[nodiscard]] const QueueLoad& load(ClusterId cluster, QueueId queue) const;
  /// Returns the queues that wait in the cluster, each after the tier of its lowest priority there.
  [[nodiscard]] const std::set<std::pair<Tier, QueueId>>& waiting_in(ClusterId cluster) const {
    return accounts_[cluster].waiting;
  }
  /// Whether work that goes before the job already wants all that its queue may have of a resource that it
  /// needs.
  [[nodiscard]] bool is_exhausted_for(const RoutedJob& job) const;

  /// The sum of all guarantees.
  [[nodiscard]] const Resources& guaranteed() const { return firm_.guaranteed(); }
  /// The most that the queue's firm work could ever use, as a quota.
  [[nodiscard]] Resources firm_limit(QueueId queue) const { return firm_limit(spec(queue)); }
  [[nodiscard]] Resources firm_limit(const QueueSpec& queue) const { return firm_.limit(queue.guarantee); }
  /// How many times more the queue's firm work may have this demand now, up to `most`.
  [[nodiscard]] std::int64_t times_firm(QueueId queue, const Resources& demand, std::int64_t most) const;
  /// What the queue will use once the preemptions that are under way are over.
  [[nodiscard]] Resources settled_use(QueueId queue) const {
    return queues_[queue].used + queues_[queue].shift;
  }
  [[nodiscard]] std::vector<GuaranteeUse> guarantee_uses(ClusterId cluster) const;

  /// Notes a cluster that is new, or whose commands are counted from 0 again.
  void renew(ClusterId cluster, const Resources& federation);
  /// Notes that nothing which waits in the cluster can be given more of a quota.
  void disconnect(ClusterId cluster);
  /// Notes that a cluster which has not reported yet may be using so much more of a queue's quota.
  void presume_use(ClusterId cluster, QueueId queue, const Resources& most);
  /// Notes that the cluster uses nothing any more.
  void vacate(ClusterId cluster);
  void update(ClusterId cluster, const Report& report);
  /// Counts a job that is being sent. `command` is the number of its Assign.
  void note_assign(ClusterId cluster, std::uint64_t command, const RoutedJob& job);
  /// These two save and restore the queues' past use. Of each entry, only `name` and `past` count.
  [[nodiscard]] QueueAllowances pasts() const;
  void restore_pasts(Time now, const QueueAllowances& saved);

  /// Brings the shares up to date, and divides the quotas anew.
  void advance(Time now, std::span<const ClusterView> clusters);
  [[nodiscard]] bool quotas_changed(ClusterId cluster) const;
  /// Returns what to send the cluster as its command number `command`, or nothing if it knows enough.
  /// `with_job` is whether a job follows.
  std::optional<QueueAllowances> update_for(ClusterId cluster, std::uint64_t command, bool with_job);
  /// From now on, a cluster is told of all queues each time, which an agent needs if it is older or may
  /// restart.
  void tell_all() { tells_all_ = true; }

 private:
  struct Queue {
    QueueSpec spec;
    /// Over all clusters.
    Resources used = {};
    Amounts unreported = {};
    /// What is promised, less what is stopping.
    Resources shift = {};
    /// What its firm work uses or is promised.
    Resources firm = {};
    /// The value of `changes_` when it last changed.
    std::uint64_t changed = 1;
  };
  struct Sent {
    std::uint64_t command;
    QueueId queue;
    Amounts demand;
  };
  /// What the ledger keeps of one cluster.
  struct Account {
    /// By queue, up to the last that the cluster has reported.
    std::vector<QueueLoad> loads;
    std::set<std::pair<Tier, QueueId>> waiting;
    /// How many queues have unstarted work there.
    std::int64_t competing = 0;
    std::deque<Sent> unreported;
    /// The value of `changes_` when the cluster was last told; 0 if it never was.
    std::uint64_t told = 0;
    /// The part of `drift_` that the cluster knows of, since it was told or it caused it.
    double known_drift = 0;
  };

  void set_load(ClusterId cluster, QueueId queue, const QueueLoad& load);
  void pop_unreported(Account& account);
  void update_share(QueueId queue) {
    const Amounts use = taken(queue);
    shares_.set_use(now_, queue, dominant_share(use, capacity_), is_owed(use, spec(queue).guarantee));
  }
  /// Whether work that goes before the job wants all of `limit`: all the queue's work, or only the firm.
  [[nodiscard]] bool is_exhausted(const RoutedJob& job, const Resources& limit, bool only_firm) const;
  [[nodiscard]] std::vector<QuotaDivider::Demand> demands_of(QueueId queue, bool only_firm,
                                                             std::span<const ClusterView> clusters) const;
  template <class Visit>
  void for_each_divider(const Visit& visit) {
    for (auto& [queue, divider] : quotas_) visit(divider);
    for (auto& [queue, divider] : firm_.dividers()) visit(divider);
  }

  Resources capacity_;
  Time half_life_;
  Time now_ = 0;
  bool tells_all_ = false;
  std::vector<Queue> queues_;
  std::unordered_map<std::string, QueueId> ids_;
  QueueShares shares_;
  /// The only queues that jobs may name; empty if they may name any.
  std::vector<std::string> strict_names_;
  std::map<QueueId, QuotaDivider> quotas_;
  FirmLimits firm_;
  std::vector<Account> accounts_;
  /// How often any queue's use has changed, and by how much of the federation in all.
  std::uint64_t changes_ = 1;
  double drift_ = 0;
};

}  // namespace fedsched
