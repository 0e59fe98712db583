#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "local/queue/ready_tasks.hpp"

namespace fedsched {

/// A TaskPicker searches the line for the task that goes next, within its queue's quota and as the order
/// chooses. It changes nothing in the queue.
class TaskPicker {
 public:
  /// A task's window; see backfill.hpp.
  using Window = std::function<Time(TaskRef)>;

  /// All four must outlive the picker.
  TaskPicker(const QueuedJobs& jobs, const FairQueues& queues, const TaskRanker& ranker,
             const ReadyTasks& ready)
      : jobs_(jobs), queues_(queues), ranker_(ranker), ready_(ready), line_(ready.line()) {}

  /// Replaces `heads` with each pool's first task that starves or that its queue's quota lets start, whether
  /// or not it fits a node. They are in the order of the line.
  void find_heads(std::vector<TaskRef>& heads) const;
  /// The task that goes next among those that fit their window and their quota. `idle` is the cluster's
  /// unreserved shares.
  [[nodiscard]] std::optional<TaskRef> next(const WindowBound& bound, const Amounts& idle,
                                            const Window& window);
  /// Whether some task in the line fits `room`.
  [[nodiscard]] bool any_fits(const Resources& room) const;
  /// Whether a pool's head gets a reservation against all that is behind it.
  [[nodiscard]] bool wants_reservation(TaskRef head) const;
  /// Whether a rule, or the order, forbids that `other` delays `head`.
  [[nodiscard]] bool protects(TaskRef head, TaskRef other) const;

  /// How many of a ready task's instances, up to `most`, its queue's allowances have room for.
  [[nodiscard]] std::int32_t within_quota(TaskRef ref, std::int32_t most) const {
    return is_limited(ref) ? times_allowed(ref, jobs_.task(ref).demand, most) : most;
  }
  [[nodiscard]] bool over_quota(TaskRef ref) const {
    return is_limited(ref) && times_allowed(ref, jobs_.unit_at(ref).demand(), 1) == 0;
  }
  /// Whether the allowances cover this much more for the job, if nothing is saved up for other work.
  [[nodiscard]] bool is_allowed(JobHandle job, const Resources& demand) const;
  /// The most instances of a ready task that its next placement may start.
  [[nodiscard]] std::int32_t placement_size(TaskRef ref) const;

 private:
  [[nodiscard]] bool is_limited(TaskRef ref) const {
    return queues_.has_quotas() && (jobs_[ref.job].firm || queues_[jobs_.queue_of(ref)].has_quota());
  }
  [[nodiscard]] std::int32_t times_allowed(TaskRef ref, const Resources& demand, std::int32_t most) const;
  /// How many instances, from 1 to `most`, a task may start before its queue's share passes that of another
  /// queue that waits.
  [[nodiscard]] std::int32_t fair_count(TaskRef ref, std::int32_t most) const;
  /// Lets the order choose among the first task of each shape that has the queue and the tier of `first`.
  TaskRef choose(WaitingLine::Handle first, const WindowBound& bound, const Amounts& idle,
                 const Window& window);

  const QueuedJobs& jobs_;
  const FairQueues& queues_;
  const TaskRanker& ranker_;
  const ReadyTasks& ready_;
  const WaitingLine& line_;
  // Buffers.
  mutable std::vector<WaitingLine::Handle> handles_;
  std::vector<OrderCandidate> candidates_;
};

}  // namespace fedsched
