#pragma once

// These functions say what each policy, or federation, means for each team.

#include <string>
#include <vector>

#include "experiments/compare/comparison.hpp"

namespace fedsched {

/// A QueueChange is one queue's figures under one policy, as means over the seeds, beside the baseline's.
struct QueueChange {
  std::size_t policy = 0;
  QueueFigures figures;
  /// It has no jobs if none of the queue's could run under the baseline.
  QueueFigures baseline;

  /// Whether the queue waits longer by more than 5% and a second, or has jobs that can no longer run.
  [[nodiscard]] bool loses() const {
    return figures.jobs < baseline.jobs ||
           (baseline.jobs > 0 && figures.mean_wait > (1.05 * baseline.mean_wait) + 1);
  }
};

/// Returns them by queue and then by policy. Empty unless there is one case, and it has queues.
std::vector<QueueChange> queue_changes(const Comparison& comparison);

/// A sentence for each policy but the baseline, which names the queues that lose by it.
std::vector<std::string> describe_losers(const Comparison& comparison);

}  // namespace fedsched
