#pragma once

#include <memory>

#include "common/model/messages.hpp"
#include "common/scheduling/order.hpp"
#include "local/queue/queued_jobs.hpp"

namespace fedsched {

/// A TaskRanker asks a cluster's Order for the ranks of ready tasks. It gathers the OrderFacts that the order
/// sees, and says when they have changed enough that a job must be ranked again.
class TaskRanker {
 public:
  /// `jobs` must outlive the ranker.
  TaskRanker(QueuedJobs& jobs, Resources capacity, Resources largest_node, std::unique_ptr<Order> order);

  [[nodiscard]] const Order& order() const { return *order_; }
  // The order's traits, which never change. They are cached because each start reads them several times.
  [[nodiscard]] Reranking reranking() const { return reranking_; }
  [[nodiscard]] bool oldest_leads() const { return oldest_leads_; }
  [[nodiscard]] bool chooses() const { return chooses_; }

  /// The time at which the facts hold.
  [[nodiscard]] Time now() const { return now_; }
  void set_time(Time now) { now_ = now; }
  /// What the order knows about a ready task.
  [[nodiscard]] OrderFacts facts(TaskRef ref) const;
  /// Returns a ready task's rank, and sets its `probing` and `reserves`.
  double rank(TaskRef ref);

  /// Takes on a new backlog, in seconds, and a new forecast, if they have moved enough and the budget allows
  /// a pass over the queue. Returns whether it did, in which case every job must be ranked again.
  [[nodiscard]] bool update_backlog(double backlog, const BacklogForecast& forecast);
  /// Whether a job whose unstarted work has just changed must be ranked again.
  [[nodiscard]] bool needs_rerank(JobHandle job) const;

  void note_new_job() { rerank_budget_ += 2; }
  void note_rerank(JobHandle job) { jobs_[job].ranked_work = work_seconds(job); }
  /// A task's path counts towards its job's longest from `note_ready` to `note_not_ready`, and must not
  /// change in between.
  void note_ready(TaskRef ref) { jobs_[ref.job].ready_paths.insert(jobs_.progress(ref).path); }
  void note_not_ready(TaskRef ref);

 private:
  /// The job's unstarted work, as seconds of the whole cluster.
  [[nodiscard]] double work_seconds(JobHandle job) const {
    return dominant_share(jobs_[job].unstarted_work, capacity_);
  }

  QueuedJobs& jobs_;
  Resources capacity_;
  Resources largest_node_;
  std::unique_ptr<Order> order_;
  Reranking reranking_;
  bool oldest_leads_;
  bool chooses_;
  Time now_ = 0;
  double backlog_ = 0;
  BacklogForecast forecast_;
  /// How many jobs `update_backlog` may still have ranked again.
  std::size_t rerank_budget_ = 0;
};

}  // namespace fedsched
