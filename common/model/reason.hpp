#pragma once

#include <cstdint>
#include <string>

namespace fedsched {

/// Why a job waits.
struct Reason {
  /// One of the words in `hold`.
  std::string rule;
  /// Where; empty if no one cluster is meant.
  std::string cluster;
  std::string text;

  friend bool operator==(const Reason&, const Reason&) = default;
};

/// Programs may rely on these words.
namespace hold {
inline constexpr const char* kAfter = "after";
inline constexpr const char* kSubmit = "submit";
inline constexpr const char* kResources = "resources";
inline constexpr const char* kGang = "gang";
inline constexpr const char* kLabels = "labels";
inline constexpr const char* kQuota = "quota";
inline constexpr const char* kPriority = "priority";
inline constexpr const char* kFairShare = "fair-share";
inline constexpr const char* kReservation = "reservation";
inline constexpr const char* kOutage = "outage";
inline constexpr const char* kPolicy = "policy";
inline constexpr const char* kTransit = "transit";
inline constexpr const char* kBacklog = "backlog";
inline constexpr const char* kCluster = "cluster";
}  // namespace hold

struct Job;
struct Task;
struct Frontier;
struct Resources;

/// "task 'fit' needs 4 instances at once of cpu 2, memory 4Gi on nodes with gpu_model=T4".
std::string describe_need(const Task& task, std::int32_t instances);

/// "no node has more than cpu 2", or that none has all at once. `rooms` must not hold the demand.
std::string describe_shortage(const Resources& demand, const Frontier& rooms);

/// "cpu 100, gpu 4": the resources that are limited.
std::string describe_quota(const Resources& quota);

/// The rule that holds a task which finds no room.
const char* shortage_rule(const Task& task);

/// A waiting job, and its queue's share over its weight.
struct CompetingJob {
  const Job& job;
  double weighted_share;
};

/// Adds why another job is first in line. If a rule says so, that becomes the reason's.
void add_precedence(Reason& reason, const CompetingJob& first, const CompetingJob& own);

}  // namespace fedsched
