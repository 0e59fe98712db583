#include "local/queue/task_ranker.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace fedsched {

TaskRanker::TaskRanker(QueuedJobs& jobs, Resources capacity, Resources largest_node,
                       std::unique_ptr<Order> order)
    : jobs_(jobs),
      capacity_(std::move(capacity)),
      largest_node_(std::move(largest_node)),
      order_(std::move(order)),
      reranking_(order_->reranking()),
      oldest_leads_(order_->oldest_leads()),
      chooses_(order_->chooses()) {}

OrderFacts TaskRanker::facts(TaskRef ref) const {
  const QueuedJob& state = jobs_[ref.job];
  const Resources& demand = jobs_.task(ref).demand;
  const Amounts share = shares(demand, capacity_);
  const double duration = to_seconds(jobs_.expected(ref));
  return {.work = work_seconds(ref.job),
          .path = state.tasks[ref.task].path,
          .demand = share,
          .job_path = std::max(*state.ready_paths.rbegin(), state.started_paths_end - to_seconds(now_)),
          .duration = duration,
          .task_work = share.largest() * duration * jobs_.unstarted(ref),
          .instances = jobs_.unstarted(ref),
          .width = dominant_share(demand, largest_node_),
          .backlog = backlog_,
          .horizon = forecast_.horizon_seconds,
          .jobs_arriving = forecast_.arriving,
          .job_started = state.started,
          .arrival = static_cast<double>(whole_of(state.job->id)),

          .measured = state.tasks[ref.task].ended > 0,
          .reserved = state.reserved};
}

double TaskRanker::rank(TaskRef ref) {
  const OrderFacts known = facts(ref);
  const Task& task = jobs_.task(ref);
  QueuedTask& progress = jobs_.progress(ref);
  progress.reserves = order_->reserves(known);
  progress.probing = known.instances == task.instances && !task.gang && order_->probes(known);
  return progress.probing ? std::numeric_limits<double>::lowest() : order_->rank(known);
}

bool TaskRanker::update_backlog(double backlog, const BacklogForecast& forecast) {
  // Each call pays for a few jobs, so that a backlog that swings to and fro costs no pass over a long queue
  // each time.
  constexpr std::size_t kJobsPerCall = 32;
  rerank_budget_ = std::min(rerank_budget_ + kJobsPerCall, 4 * std::max(jobs_.size(), kJobsPerCall));
  const bool moved = has_moved(backlog_, backlog) ||
                     has_moved(forecast_.horizon_seconds, forecast.horizon_seconds) ||
                     forecast_.arriving != forecast.arriving;
  if (!moved || rerank_budget_ < jobs_.size()) return false;
  rerank_budget_ -= jobs_.size();
  backlog_ = backlog;
  forecast_ = forecast;
  return true;
}

bool TaskRanker::needs_rerank(JobHandle job) const {
  return reranking_ == Reranking::kWithWork ||
         (reranking_ == Reranking::kWithBacklog && has_moved(jobs_[job].ranked_work, work_seconds(job)));
}

void TaskRanker::note_not_ready(TaskRef ref) {
  std::multiset<double>& paths = jobs_[ref.job].ready_paths;
  paths.erase(paths.find(jobs_.progress(ref).path));
}

}  // namespace fedsched
