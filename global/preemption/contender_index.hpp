#pragma once

#include <unordered_map>

#include "common/scheduling/backfill.hpp"
#include "common/scheduling/waiting_index.hpp"
#include "global/routed_job.hpp"

namespace fedsched {

/// A ContenderIndex files each queue's unstarted jobs, wherever they wait, by their priority and by the
/// demand of their first unit. So the few that are entitled to preempt are found without a look at the rest.
class ContenderIndex {
 public:
  /// Until this is called, jobs are not filed.
  void activate() { is_active_ = true; }
  [[nodiscard]] bool is_active() const { return is_active_; }

  /// The job must last, unchanged, until it is removed. One that is stranded or promised room is left out.
  void add(const RoutedJob& job);
  void remove(JobId id);

  [[nodiscard]] QueueId queues() const { return static_cast<QueueId>(by_queue_.size()); }
  /// Returns null if the queue has no job.
  [[nodiscard]] const RoutedJob* front(QueueId queue) const;
  /// Returns up to `most` of the queue's jobs that pass `test`, each the first of its shape. `test` must fail
  /// for a job whose demand fails `bound`, and for all that come after a job of their shape that fails.
  [[nodiscard]] std::vector<const RoutedJob*> find(QueueId queue, std::size_t most,
                                                   const std::function<bool(const Resources&)>& bound,
                                                   const std::function<bool(const RoutedJob&)>& test) const;

 private:
  struct Filed {
    const RoutedJob* job;
    WaitingIndex::Shape shape;
    WaitingIndex::Handle handle;
  };

  bool is_active_ = false;
  std::vector<WaitingIndex> by_queue_;
  std::unordered_map<JobId, Filed> jobs_;
};

}  // namespace fedsched
