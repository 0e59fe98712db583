// TaskTraits are what the RunTimePredictor goes by. The job store keeps them, so their hashes must not
// change.
#pragma once

#include <cstdint>
#include <string_view>

#include "common/model/job.hpp"

namespace fedsched {

struct TaskTraits {
  static constexpr std::uint64_t kNoUser = 0;

  std::uint64_t user = kNoUser;
  /// Hashes of the job's and the task's names: as they are, and without their digits.
  std::uint64_t name = 0;
  std::uint64_t stem = 0;
  /// A hash of the demand and the number of instances.
  std::uint64_t shape = 0;
  /// The user's estimate; kNever if they gave none.
  Time estimate = kNever;

  friend bool operator==(const TaskTraits&, const TaskTraits&) = default;
};

TaskTraits traits_of(const Job& job, const Task& task);
/// The traits of a task of which only the names are known.
TaskTraits traits_of_names(std::string_view job, std::string_view task);

/// Returns a hash of two values.
inline std::uint64_t combine_hashes(std::uint64_t first, std::uint64_t second) {
  const std::uint64_t product = (first ^ (first >> 31)) * 0x9e3779b97f4a7c15;
  return product + second + 1;
}

/// A PastRun is the mean run time of the instances of a task that has ended.
struct PastRun {
  TaskTraits traits;
  Time run_time = 0;

  friend bool operator==(const PastRun&, const PastRun&) = default;
};

}  // namespace fedsched
