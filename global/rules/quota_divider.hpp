#pragma once

#include <deque>
#include <span>
#include <vector>

#include "common/model/federation.hpp"
#include "common/model/messages.hpp"

namespace fedsched {

/// A Claimant wants a part of a quota: `urgent` for what it uses and could start now or next, and `all` for
/// all its work. It is `charged` for the most that it may be using, and has `used` so much by its last
/// report.
struct Claimant {
  Amounts urgent;
  Amounts all;
  Amounts charged;
  Amounts used;
};

/// Divides a quota among claimants that stand in line. Each gets what is urgent, and what is left then goes
/// to the rest of their work. So the first in line always gets enough to start, and two gangs cannot each
/// hold half of what they need. What nobody uses goes out in the same order, so that none is left with a
/// claimant further back. No part is more than the others' charges leave.
std::vector<Amounts> divide_among(std::span<const Claimant> line, const Resources& quota);

/// A QuotaDivider divides one queue's quota into an *allowance* for each cluster.
///
/// A cluster is charged for an allowance until it has acknowledged a lower one and its instances are within
/// that. So the quota holds however late the messages are.
class QuotaDivider {
 public:
  /// The clusters stand in line by their first waiting task: its tier, and its job.
  using Place = std::pair<Tier, JobId>;
  static constexpr Place kLastPlace = {kLastTier, 0};

  /// What one cluster has of the queue, and how much more it could start now or next. A cluster that is out
  /// of reach is not `served`.
  struct Demand {
    const Consumption* work;
    Amounts room;
    Place place;
    bool served;
  };

  QuotaDivider(Resources quota, std::size_t clusters) : quota_(std::move(quota)), accounts_(clusters) {}
  /// The new quota must limit the same resources.
  void set_quota(Resources quota) { quota_ = std::move(quota); }

  /// Notes a cluster that is new, or whose commands are counted from 0 again. It stays charged for what it
  /// may hold.
  void renew(ClusterId cluster, const Resources& used);
  /// Notes that the cluster uses nothing any more.
  void vacate(ClusterId cluster) { accounts_[cluster] = {}; }
  void note_acknowledged(ClusterId cluster, std::uint64_t command);

  [[nodiscard]] Claimant claimant(ClusterId cluster, const Demand& demand) const;
  /// Divides the quota anew. `demands` are by cluster.
  void divide(std::span<const Demand> demands);
  /// Whether the cluster has yet to be told of its allowance.
  [[nodiscard]] bool has_changed(ClusterId cluster) const {
    return accounts_[cluster].due != accounts_[cluster].grants.back().allowance;
  }
  /// Returns the cluster's allowance, which it is told in its command number `command`.
  Resources grant(ClusterId cluster, std::uint64_t command);

 private:
  struct Grant {
    std::uint64_t command = 0;
    Amounts allowance;
  };
  struct Account {
    /// The last grant that the cluster has acknowledged, and those sent since.
    std::deque<Grant> grants = {Grant()};
    /// The allowance that it is to have.
    Amounts due;
  };

  /// Returns the most that the cluster may be using.
  [[nodiscard]] Amounts charge(ClusterId cluster, const Resources& used) const;

  Resources quota_;
  std::vector<Account> accounts_;
};

}  // namespace fedsched
