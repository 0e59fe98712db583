#include "global/preemption/contender_index.hpp"

namespace fedsched {

void ContenderIndex::add(const RoutedJob& job) {
  if (!is_active_ || job.stranded || job.promised) return;
  if (job.queue >= by_queue_.size()) by_queue_.resize(job.queue + 1);
  const std::uint64_t group = (std::uint64_t{job.first_unit().kind()} << 32) | (job.eligibility << 1);
  const WaitingIndex::Shape shape{job.first_unit().demand(), group | (job.firm ? 1 : 0)};
  const OrderKey key{job.rank, arrival_order(job.id()), priority_tier(job.job->priority)};
  jobs_[job.id()] = {&job, shape, by_queue_[job.queue].insert(shape, key, 0, job.id())};
}

void ContenderIndex::remove(JobId id) {
  if (!is_active_) return;
  if (const auto found = jobs_.extract(id)) by_queue_[found.mapped().job->queue].erase(found.mapped().handle);
}

const RoutedJob* ContenderIndex::front(QueueId queue) const {
  return by_queue_[queue].empty() ? nullptr : jobs_.at(by_queue_[queue].front()).job;
}

std::vector<const RoutedJob*> ContenderIndex::find(QueueId queue, std::size_t most,
                                                   const std::function<bool(const Resources&)>& bound,
                                                   const std::function<bool(const RoutedJob&)>& test) const {
  std::vector<const RoutedJob*> found;
  const auto window = [&](JobId id) {
    const Filed& filed = jobs_.at(id);
    const auto is_alike = [&](const RoutedJob* other) { return jobs_.at(other->id()).shape == filed.shape; };
    return std::ranges::none_of(found, is_alike) && test(*filed.job) ? kNever : kNoRoom;
  };
  while (found.size() < most) {
    const std::optional<JobId> next = by_queue_[queue].first(
        [&](const Resources& demand) { return bound(demand) ? kNever : kNoRoom; }, window);
    if (!next) break;
    found.push_back(jobs_.at(*next).job);
  }
  return found;
}

}  // namespace fedsched
