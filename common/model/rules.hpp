// Rules are the federation's settings that bind every policy: the queues' fair-share weights, quotas and
// guarantees, how long fair share remembers, how long a job may be overtaken, and how work is preempted.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "common/base/time.hpp"
#include "common/model/resources.hpp"

namespace fedsched {

inline constexpr Time kDefaultMaxWait = 43'200 * kSecond;
inline constexpr Time kDefaultHalfLife = 86'400 * kSecond;
inline constexpr const char* kDefaultQueue = "default";
inline constexpr std::size_t kMaxQueues = 1000;

inline constexpr std::int64_t kUnlimited = std::int64_t{1} << 62;
/// A quota limits only the named resources that it lists.
inline constexpr Resources kNoQuota = {kUnlimited, kUnlimited, kUnlimited};

/// How many times a demand fits what `used` leaves of a quota, up to `most`.
inline std::int64_t times_in_quota(const Resources& demand, const Resources& quota, const Resources& used,
                                   std::int64_t most) {
  return times_within(only_named_in(demand, quota), most_of(quota - used, {}), most);
}

/// Returns a quota of `amounts` for the resources that `scope` has some of, and of no others.
inline Resources quota_on(const Resources& scope, const Resources& amounts) {
  std::vector<Resources::Named::Entry> named;
  for (const auto& [name, amount] : scope.named.entries()) named.emplace_back(name, amounts.named[name]);
  return {scope.cpu > 0 ? amounts.cpu : kUnlimited, scope.memory > 0 ? amounts.memory : kUnlimited,
          scope.gpu > 0 ? amounts.gpu : kUnlimited, Resources::Named(std::move(named))};
}

/// Whether a demand asks for any resource that `scope` has some of.
inline bool asks_for(const Resources& demand, const Resources& scope) {
  return least_of(demand, scope) != Resources();
}
/// Whether a queue that uses this much is within its guarantee, and so borrows nothing.
inline bool is_within(const Resources& used, const Resources& guarantee) {
  return dominant_share(used, guarantee) <= 1;
}
/// Whether it is *owed* room: it has a guarantee, and has not reached it.
inline bool is_owed(const Amounts& used, const Resources& guarantee) {
  return guarantee != Resources() && dominant_share(used, guarantee) < 1;
}

/// A QueueSpec configures one queue: its weight in fair sharing, its quota and its guarantee.
struct QueueSpec {
  std::string name;
  double weight = 1;
  /// The most that the queue's running instances may use in the whole federation.
  Resources quota = kNoQuota;
  /// What the queue can always get back. It says nothing of the resources of which it has 0.
  Resources guarantee = {};
  /// The default of its jobs' `preemptible`.
  bool preemptible = false;
  /// How long its jobs wait for fixed nodes before they may use elastic ones.
  Time burst_after = 0;

  friend bool operator==(const QueueSpec&, const QueueSpec&) = default;
};

struct PreemptionRules {
  /// How long a victim has to end after SIGTERM.
  Time grace_period = 30 * kSecond;
  /// An instance is not stopped before it has run this long.
  Time min_run_time = 30 * kSecond;
  /// An instance that has been stopped this often yields to no priority, and to a guarantee only last.
  std::int32_t max_preemptions = 3;

  friend bool operator==(const PreemptionRules&, const PreemptionRules&) = default;
};

struct Rules {
  /// A queue that is not listed has weight 1 and no quota.
  std::vector<QueueSpec> queues;
  /// How long a job may wait once a later job has overtaken it, unless the job sets its own limit. If
  /// neither is set, `kDefaultMaxWait` applies and is *paced*; see StarvationTracker.
  std::optional<Time> max_wait = std::nullopt;
  /// After this time, a queue's past use counts half in its fair share. With 0, only its present use counts.
  Time half_life = kDefaultHalfLife;
  /// Whether a job is refused if its queue is not listed.
  bool strict_queues = false;
  PreemptionRules preemption = {};

  /// The sum of the queues' guarantees.
  [[nodiscard]] Resources guaranteed() const {
    Resources sum;
    for (const QueueSpec& queue : queues) sum += queue.guarantee;
    return sum;
  }

  friend bool operator==(const Rules&, const Rules&) = default;
};

/// A Tier orders waiting jobs before any policy has a say; lower goes first. Starving jobs come first, the
/// oldest of them first, and then the others by priority.
using Tier = std::int64_t;

inline Tier priority_tier(std::int32_t priority) { return -Tier{priority}; }
inline Tier starving_tier(std::uint64_t job) { return static_cast<Tier>(job) - kUnlimited; }
inline bool is_starving(Tier tier) { return tier < -kUnlimited / 2; }
/// Comes after every job's tier.
inline constexpr Tier kLastTier = kUnlimited;

}  // namespace fedsched
