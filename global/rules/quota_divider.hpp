#pragma once

#include <deque>
#include <span>
#include <vector>

#include "common/model/federation.hpp"
#include "common/model/messages.hpp"

namespace fedsched {

/// A QuotaDivider divides one queue's quota into an *allowance* for each cluster.
///
/// A cluster is charged for an allowance until it has acknowledged a lower one and its instances are within
/// that. So the quota holds however late the messages are.
class QuotaDivider {
 public:
  /// What one cluster has of the queue, and how much more it could start at once. A cluster that is out of
  /// reach is not `served`.
  struct Demand {
    const QueueLoad* load;
    Amounts room;
    bool served;
  };

  QuotaDivider(const Resources& quota, std::size_t clusters) : quota_(quota), accounts_(clusters) {}

  /// Notes a cluster that is new, or whose commands are counted from 0 again. It stays charged for what it
  /// may hold.
  void renew(ClusterId cluster, const Resources& used);
  /// Notes that the cluster uses nothing any more.
  void vacate(ClusterId cluster) { accounts_[cluster] = {}; }
  void note_acknowledged(ClusterId cluster, std::uint64_t command);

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
