// What holds for every policy: the queues' shares and quotas, and how long a job may be overtaken.
#pragma once

#include <string>
#include <vector>

#include "common/base/time.hpp"
#include "common/model/resources.hpp"

namespace fedsched {

inline constexpr Time kDefaultMaxWait = 43'200 * kSecond;
inline constexpr const char* kDefaultQueue = "default";
inline constexpr std::size_t kMaxQueues = 1000;

inline constexpr std::int64_t kUnlimited = std::int64_t{1} << 62;
inline constexpr Resources kNoQuota = {kUnlimited, kUnlimited, kUnlimited};

struct QueueSpec {
  std::string name;
  double weight = 1;
  /// The most that its running instances may hold in the whole federation.
  Resources quota = kNoQuota;

  friend bool operator==(const QueueSpec&, const QueueSpec&) = default;
};

struct Rules {
  /// A queue that is not listed has weight 1 and no quota.
  std::vector<QueueSpec> queues;
  /// For a job without its own.
  Time max_wait = kDefaultMaxWait;

  friend bool operator==(const Rules&, const Rules&) = default;
};

/// What comes before any policy's say; lower goes first. Starving jobs come first, the oldest of them first,
/// and then the others by priority.
using Tier = std::int64_t;

inline Tier priority_tier(std::int32_t priority) { return -Tier{priority}; }
inline Tier starving_tier(std::uint64_t job) { return static_cast<Tier>(job) - kUnlimited; }

}  // namespace fedsched
