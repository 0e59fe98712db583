#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "common/model/frontier.hpp"
#include "local/queue/queued_jobs.hpp"
#include "local/queue/task_ranker.hpp"
#include "local/rules/fair_queues.hpp"

namespace fedsched {

/// A TaskPicker searches the ready tasks for the one that goes next: by tier, then by its queue's weighted
/// share, then as the order says, and within its queue's quota. It changes nothing in the queue.
class TaskPicker {
 public:
  /// A caller's own test of a task that the search has reached.
  using Filter = std::function<Verdict(TaskRef)>;

  /// All three must outlive the picker.
  TaskPicker(const QueuedJobs& jobs, const FairQueues& queues, const TaskRanker& ranker)
      : jobs_(jobs), queues_(queues), ranker_(ranker) {}

  /// The first ready task that starves or that its queue's quota lets start, whether or not it fits a node.
  [[nodiscard]] std::optional<TaskRef> head() const;
  /// The task that goes next among those that fit `rooms` and their quota, and that the filter, if any,
  /// takes. `idle` is the cluster's unreserved shares.
  [[nodiscard]] std::optional<TaskRef> next(const Frontier& rooms, const Amounts& idle,
                                            const Filter& filter = {});
  /// Whether some ready task fits `room`.
  [[nodiscard]] bool any_fits(const Resources& room) const;
  /// Whether a rule, or the order, forbids that `other` delays `head`.
  [[nodiscard]] bool protects(TaskRef head, TaskRef other) const;

  /// How many of a ready task's instances, up to `most`, its queue's allowance has room for.
  [[nodiscard]] std::int32_t within_quota(TaskRef ref, std::int32_t most) const;
  [[nodiscard]] bool over_quota(TaskRef ref) const {
    const std::int32_t unit = jobs_.unit(ref);
    return within_quota(ref, unit) < unit;
  }
  /// The most instances of a ready task that its next placement may start.
  [[nodiscard]] std::int32_t placement_size(TaskRef ref) const;

 private:
  [[nodiscard]] TaskRef task_at(FairQueues::Entry entry) const;
  [[nodiscard]] Verdict quota_verdict(TaskRef ref) const;
  /// Lets the order choose among the first task of each shape that has the queue and the tier of `first`.
  TaskRef choose(FairQueues::Entry first, const Frontier& rooms, const Amounts& idle, const Filter& filter);

  const QueuedJobs& jobs_;
  const FairQueues& queues_;
  const TaskRanker& ranker_;
  // Buffers of `choose`.
  std::vector<WaitingIndex::Handle> heads_;
  std::vector<OrderCandidate> candidates_;
};

}  // namespace fedsched
