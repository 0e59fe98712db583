#include "local/queue/task_ranker.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace fedsched {

TaskRanker::TaskRanker(QueuedJobs& jobs, const Resources& capacity, const Resources& largest_node,
                       std::unique_ptr<Order> order)
    : jobs_(jobs),
      capacity_(capacity),
      largest_node_(largest_node),
      order_(std::move(order)),
      plans_(order_->plans()),
      follows_work_(order_->follows_work()),
      chooses_(order_->chooses()) {}

OrderFacts TaskRanker::facts(TaskRef ref) const {
  const QueuedJob& state = jobs_[ref.job];
  OrderFacts result{.work = work_seconds(ref.job),
                    .path = state.tasks[ref.task].path,
                    .arrival = static_cast<double>(state.job->id)};
  if (chooses_) result.demand = shares(jobs_.task(ref).demand, capacity_);
  if (!plans_) return result;
  result.job_path = std::max(*state.ready_paths.rbegin(), state.started_paths_end - to_seconds(now_));
  result.duration = to_seconds(jobs_.estimate(ref));
  result.task_work = dominant_share(jobs_.work_of(ref, jobs_.unstarted(ref)), capacity_);
  result.instances = jobs_.unstarted(ref);
  result.width = dominant_share(jobs_.task(ref).demand, largest_node_);
  result.backlog = backlog_;
  result.horizon = forecast_.horizon_seconds;
  result.jobs_arriving = forecast_.arriving;
  result.job_started = state.started;
  return result;
}

double TaskRanker::rank(TaskRef ref) {
  const OrderFacts known = facts(ref);
  const Task& task = jobs_.task(ref);
  bool& probing = jobs_.progress(ref).probing;
  probing = known.instances == task.instances && !task.gang && order_->probes(known);
  return probing ? std::numeric_limits<double>::lowest() : order_->rank(known);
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
  return follows_work_ || (plans_ && has_moved(jobs_[job].ranked_work, work_seconds(job)));
}

void TaskRanker::note_rerank(JobHandle job) {
  if (plans_) jobs_[job].ranked_work = work_seconds(job);
}

void TaskRanker::note_ready(TaskRef ref) {
  if (plans_) jobs_[ref.job].ready_paths.insert(jobs_.progress(ref).path);
}

void TaskRanker::note_not_ready(TaskRef ref) {
  if (!plans_) return;
  std::multiset<double>& paths = jobs_[ref.job].ready_paths;
  paths.erase(paths.find(jobs_.progress(ref).path));
}

}  // namespace fedsched
