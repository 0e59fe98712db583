#pragma once

#include "local/running_launches.hpp"

namespace fedsched {

/// A Victim is the least that can be preempted: one instance, or a whole gang.
struct Victim {
  std::vector<LaunchId> launches;
  QueueId queue = 0;
  Resources demand;
  /// The work that it would lose, in seconds of the whole federation.
  double loss = 0;
  /// Whether it would be stopped for the contender's guarantee, and not for its priority.
  bool is_reclaimed = false;
};

/// Victims list the running work that one contender has the right to stop, and follow that right as victims
/// are chosen: what a queue runs within its guarantee is safe from all other queues.
class Victims {
 public:
  Victims(Time now, const TaskQueue& queue, const Launches& launches, const PreemptionTerms& terms,
          const Contender& contender);

  /// From the least loss up.
  [[nodiscard]] const std::vector<Victim>& all() const { return all_; }
  [[nodiscard]] bool is_chosen(std::size_t victim) const { return chosen_[victim]; }
  /// Whether a victim that is not chosen may be, after those that are.
  [[nodiscard]] bool may_choose(std::size_t victim) const {
    return !chosen_[victim] && !is_guaranteed(all_[victim]);
  }
  void set_chosen(std::size_t victim, bool chosen);

  [[nodiscard]] bool is_own(std::size_t victim) const { return all_[victim].queue == own_queue_; }
  /// What the chosen victims of the contender's own queue hold.
  [[nodiscard]] const Resources& freed_quota() const { return freed_quota_; }

 private:
  struct Account {
    Resources guarantee;
    /// In the whole federation, without the chosen victims.
    Resources used;
  };

  [[nodiscard]] bool is_guaranteed(const Victim& victim) const;

  std::optional<QueueId> own_queue_;
  /// The other queues that have a guarantee.
  std::map<QueueId, Account> accounts_;
  std::vector<Victim> all_;
  std::vector<bool> chosen_;
  Resources freed_quota_;
};

}  // namespace fedsched
