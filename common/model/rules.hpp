// Rules are the federation's settings that bind every policy: the queues' fair-share weights and quotas, how
// long fair share remembers, and how long a job may be overtaken before it counts as starving.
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
inline constexpr Resources kNoQuota = {kUnlimited, kUnlimited, kUnlimited};

/// A QueueSpec configures one queue: its weight in fair sharing, and its quota.
struct QueueSpec {
  std::string name;
  double weight = 1;
  /// The most that the queue's running instances may use in the whole federation.
  Resources quota = kNoQuota;

  friend bool operator==(const QueueSpec&, const QueueSpec&) = default;
};

struct Rules {
  /// A queue that is not listed has weight 1 and no quota.
  std::vector<QueueSpec> queues;
  /// How long a job may wait once a later job has overtaken it, unless the job sets its own limit. If
  /// neither is set, `kDefaultMaxWait` applies and is *paced*; see StarvationTracker.
  std::optional<Time> max_wait = std::nullopt;
  /// After this time, a queue's past use counts half in its fair share. With 0, only its present use counts.
  Time half_life = kDefaultHalfLife;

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
