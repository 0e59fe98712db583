#include "global/held_jobs.hpp"

namespace fedsched {

HeldJobs::HeldJobs(const std::vector<JobRank>& more_views) {
  views_.push_back({[](const RoutedJob& job) { return job.rank; }, {}});
  for (const JobRank rank : more_views) views_.push_back({rank, {}});
}

void HeldJobs::add(const RoutedJob& job) {
  Held held{&job, {}};
  std::uint32_t group = job.eligibility;
  for (const Task& task : job.profile.first_tasks) group = (31 * group) + task.kind();
  for (const Resources& demand : job.profile.first_shapes) {
    for (View& view : views_)
      held.handles.push_back(view.index.insert({demand, group}, {view.rank(job), job.id()}, job.id()));
  }
  jobs_.emplace(job.id(), std::move(held));
  work_ += job.profile.work;
  first_demand_ += job.profile.first_demand;
  if (job.eligibility >= work_by_eligibility_.size()) work_by_eligibility_.resize(job.eligibility + 1);
  work_by_eligibility_[job.eligibility] += job.profile.work;
}

void HeldJobs::remove(JobId id) {
  const Held held = std::move(jobs_.extract(id).mapped());
  for (std::size_t i = 0; i < held.handles.size(); ++i)
    views_[i % views_.size()].index.erase(held.handles[i]);
  first_demand_ = empty() ? Amounts{} : at_least_zero(first_demand_ - held.job->profile.first_demand);
  for (Amounts* const sum : {&work_, &work_by_eligibility_[held.job->eligibility]})
    *sum = empty() ? Amounts{} : at_least_zero(*sum - held.job->profile.work);
}

std::vector<const RoutedJob*> HeldJobs::by_arrival() const {
  std::vector<const RoutedJob*> result;
  result.reserve(jobs_.size());
  for (const auto& [id, held] : jobs_) result.push_back(held.job);
  return result;
}

}  // namespace fedsched
