#include "global/held_jobs.hpp"

namespace fedsched {

void HeldJobs::add(const RoutedJob& job) {
  Held held{&job, {}};
  for (const Resources& demand : job.profile.first_shapes) {
    held.handles.push_back(index_.insert({demand, job.eligibility}, {job.rank, job.id()}, job.id()));
  }
  jobs_.emplace(job.id(), std::move(held));
}

void HeldJobs::remove(JobId id) {
  for (const WaitingIndex::Handle handle : jobs_.at(id).handles) index_.erase(handle);
  jobs_.erase(id);
}

std::vector<const RoutedJob*> HeldJobs::by_arrival() const {
  std::vector<const RoutedJob*> result;
  result.reserve(jobs_.size());
  for (const auto& [id, held] : jobs_) result.push_back(held.job);
  return result;
}

}  // namespace fedsched
