#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "common/base/time.hpp"

namespace fedsched {

/// A Reason says why a job waits. `fedsched explain` prints it, and a replay writes it to `waiting.csv`.
struct Reason {
  /// One of the codes in the namespace `wait_code`.
  std::string rule;
  /// The cluster that the reason is about; empty if it is about no single cluster.
  std::string cluster;
  std::string text;

  friend bool operator==(const Reason&, const Reason&) = default;
};

/// These are the codes of `Reason::rule`. Users' programs may rely on them.
namespace wait_code {
inline constexpr const char* kAfter = "after";
inline constexpr const char* kSubmit = "submit";
inline constexpr const char* kResources = "resources";
inline constexpr const char* kGang = "gang";
inline constexpr const char* kLabels = "labels";
inline constexpr const char* kBurstAfter = "burst-after";
inline constexpr const char* kQuota = "quota";
inline constexpr const char* kGuarantee = "guarantee";
inline constexpr const char* kPreemption = "preemption";
inline constexpr const char* kPriority = "priority";
inline constexpr const char* kFairShare = "fair-share";
inline constexpr const char* kReservation = "reservation";
inline constexpr const char* kOutage = "outage";
inline constexpr const char* kPolicy = "policy";
inline constexpr const char* kTransit = "transit";
inline constexpr const char* kBacklog = "backlog";
inline constexpr const char* kCluster = "cluster";
inline constexpr const char* kSuspended = "suspended";
}  // namespace wait_code

struct Job;
struct Task;
struct Unit;
struct Frontier;
struct Resources;

/// Returns text such as "task 'fit' needs 4 instances at once of cpu 2, memory 4Gi on nodes with
/// gpu_model=T4".
std::string describe_need(const Unit& unit);

/// Returns text such as "no node has more than cpu 2", or says that no node has everything at once. The
/// demand must not fit `rooms`.
std::string describe_shortage(const Resources& demand, const Frontier& rooms);

/// Lists the resources that a quota limits, such as "cpu 100, gpu 4".
std::string describe_quota(const Resources& quota);

/// Says why a task is not ready, if it is not. `parents` names those that have not ended.
std::optional<Reason> explain_unready(const Task& task, const std::vector<std::string>& parents, Time now);
/// Says why firm work of this queue may not start; see `Standing::firm`.
std::string describe_firm_limit(const std::string& queue);

/// Returns the code for a task that finds no room: gang, resources, or labels if those keep it from a node
/// with room.
const char* shortage_rule(const Unit& unit, bool other_nodes_have_room);

/// A CompetingJob is a waiting job, with its queue's share of the federation divided by the queue's weight.
struct CompetingJob {
  const Job& job;
  double weighted_share;
};

/// Appends to the reason why `first` is ahead of `own`. If priority or fair share decides, that also becomes
/// the reason's code.
void add_who_goes_first(Reason& reason, const CompetingJob& first, const CompetingJob& own);

}  // namespace fedsched
