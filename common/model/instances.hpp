// These types name some of a job's instances, such as those that it has left to run when it moves to another
// cluster.
#pragma once

#include <span>
#include <vector>

#include "common/model/task.hpp"

namespace fedsched {

/// An InstanceHistory is what an instance carries over from the runs that did not finish it.
struct InstanceHistory {
  /// How much of its run time its checkpoints have saved.
  Time saved = 0;
  std::int32_t preemptions = 0;
  /// Only in a live federation: how often it has run, and how many of those runs count against its retries.
  std::int32_t tries = 0;
  std::int32_t failures = 0;
  /// How many of its runs the cluster has cut short, as by an eviction.
  std::int32_t disruptions = 0;

  friend auto operator<=>(const InstanceHistory&, const InstanceHistory&) = default;
};

/// An InstanceRange is `count` instances of one task, numbered from `first`.
struct InstanceRange {
  TaskIndex task = 0;
  std::int32_t first = 0;
  std::int32_t count = 0;
  InstanceHistory history = {};

  [[nodiscard]] std::int32_t end() const { return first + count; }

  friend auto operator<=>(const InstanceRange&, const InstanceRange&) = default;
};

/// Ranges are sorted, and do not overlap.
using InstanceRanges = std::vector<InstanceRange>;

InstanceRanges all_instances(std::span<const Task> tasks);
std::int64_t count_of(const InstanceRanges& ranges);
/// Sorts the ranges, and joins those that touch and have the same history.
InstanceRanges coalesce(InstanceRanges ranges);
InstanceRanges without(const InstanceRanges& ranges, const InstanceRanges& removed);
/// Removes and returns the first `count` instances.
InstanceRanges take_first(InstanceRanges& ranges, std::int64_t count);
/// Whether they are proper Ranges of these tasks.
bool well_formed(const InstanceRanges& ranges, std::span<const Task> tasks);

}  // namespace fedsched
