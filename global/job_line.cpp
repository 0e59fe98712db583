#include "global/job_line.hpp"

#include <algorithm>

namespace fedsched {

WaitingLine::Entry JobLine::entry_for(const RoutedJob& job) {
  return {job.pool,
          job.queue,
          {},
          {job.rank, arrival_order(job.id()), job.tier()},
          job.profile.first_length,
          whole_of(job.id())};
}

void JobLine::add(const RoutedJob& job, std::uint32_t group) {
  Filed& filed = jobs_[job.id()] = {&job, {}};
  work_ += job.profile.work;
  first_demand_ += job.profile.first_demand;
  if (job.eligibility >= work_by_eligibility_.size()) work_by_eligibility_.resize(job.eligibility + 1);
  work_by_eligibility_[job.eligibility] += job.profile.work;
  if (job.stranded || job.promised) return;

  if (job.queue >= views_.size()) views_.resize(job.queue + 1);
  views_[job.queue].resize(view_ranks_.size());
  WaitingLine::Entry entry = entry_for(job);
  entry.shape.group = (std::uint64_t{group} << 32) | job.eligibility;
  constexpr std::uint64_t kPrime = 1'099'511'628'211;
  for (const Unit& unit : job.profile.first_units) {
    if (!unit.is_plain()) entry.shape.group = (entry.shape.group * kPrime) + unit.kind();
  }
  filed.handles.reserve(job.profile.first_shapes.size() * (1 + view_ranks_.size()));
  for (const Resources& demand : job.profile.first_shapes) {
    entry.shape.demand = demand;
    const Handle handle = filed.handles.emplace_back(line_.insert(entry));
    if (handle >= by_handle_.size()) by_handle_.resize(handle + 1);
    by_handle_[handle] = &job;
    for (std::size_t view = 0; view < view_ranks_.size(); ++view) {
      const OrderKey key{view_ranks_[view](job), entry.key.sequence, job.tier()};
      filed.handles.push_back(views_[job.queue][view].insert(entry.shape, key, entry.length, handle));
    }
  }
  if (const std::int32_t together = job.together_if_whole(); together > 0) {
    // Fractions of GPUs may go on different devices, so the room's GPU amount need not hold their sum.
    Resources demand = job.first_task().demand * together;
    demand.gpu = job.first_task().demand.gpu;
    entry.shape = {demand, (entry.shape.group * kPrime) + static_cast<std::uint64_t>(together)};
    entry.item = filed.handles.front();
    filed.as_whole = whole_.insert(entry);
  }
}

bool JobLine::remove(JobId id) {
  const auto found = jobs_.extract(id);
  if (!found) return false;
  const auto& [job, handles, as_whole] = found.mapped();
  if (as_whole) whole_.erase(*as_whole);
  for (std::size_t i = 0; i < handles.size(); ++i) {
    const std::size_t view = i % (1 + view_ranks_.size());
    view == 0 ? line_.erase(handles[i]) : views_[job->queue][view - 1].erase(handles[i]);
  }
  first_demand_ = empty() ? Amounts{} : at_least_zero(first_demand_ - job->profile.first_demand);
  for (Amounts* const sum : {&work_, &work_by_eligibility_[job->eligibility]})
    *sum = empty() ? Amounts{} : at_least_zero(*sum - job->profile.work);
  return true;
}

const RoutedJob* JobLine::find(JobId id) const {
  const auto found = jobs_.find(id);
  return found != jobs_.end() ? found->second.job : nullptr;
}

std::vector<JobId> JobLine::ids() const {
  std::vector<JobId> ids;
  ids.reserve(jobs_.size());
  for (const auto& [id, filed] : jobs_) ids.push_back(id);
  std::ranges::sort(ids);
  return ids;
}

const RoutedJob* JobLine::first() const {
  const std::vector<const RoutedJob*> all = heads(/*by_age=*/false);
  return all.empty() ? nullptr : all.front();
}

std::vector<const RoutedJob*> JobLine::heads(bool by_age) const {
  std::vector<Handle> handles;
  line_.find_heads(by_age, [&](Handle handle) { return admits_(at(handle)); }, handles);
  std::vector<const RoutedJob*> jobs(handles.size());
  std::ranges::transform(handles, jobs.begin(), [&](Handle handle) { return &at(handle); });
  return jobs;
}

const RoutedJob* JobLine::first_that_fits(const WindowBound& bound, const JobWindow& window) const {
  const std::optional<Handle> found = line_.first(
      bound, [&](Handle handle) { return window(at(handle)); },
      [&](Handle handle) { return admits_(at(handle)); });
  return found ? &at(*found) : nullptr;
}

const RoutedJob* JobLine::first_that_fits(const OpenRoom& room, const JobWindow& window) const {
  const RoutedJob* const first = first_that_fits(room.for_any_job, window);
  if (!room.has_backlog) return first;
  const auto job_at = [&](Handle handle) -> const RoutedJob& { return at(whole_[handle].item); };
  const std::optional<Handle> whole = whole_.first(
      room.for_whole_jobs, [&](Handle handle) { return window(job_at(handle)); },
      [&](Handle handle) { return admits_(job_at(handle)); });
  return whole && (first == nullptr || precedes(job_at(*whole), *first)) ? &job_at(*whole) : first;
}

std::vector<const RoutedJob*> JobLine::fronts() const {
  std::vector<const RoutedJob*> jobs;
  for (const PoolId pool : line_.pools()) {
    for (const QueueId queue : shares_.in_order()) {
      const WaitingLine::Section* const section = line_.section(pool, queue);
      if (section != nullptr && admits_(at(section->first()))) jobs.push_back(&at(section->first()));
    }
  }
  return jobs;
}

template <class Find>
const RoutedJob* JobLine::first_of_sections(QueueId queue, bool by_age, const Find& find) const {
  const RoutedJob* best = nullptr;
  for (const PoolId pool : line_.pools()) {
    const WaitingLine::Section* const section = line_.section(pool, queue);
    const std::optional<Handle> found = section != nullptr ? find(*section) : std::nullopt;
    if (found && (best == nullptr || precedes(at(*found), *best, by_age))) best = &at(*found);
  }
  return best;
}

std::optional<JobLine::Handle> JobLine::admitted_head(const WaitingLine::Section& section,
                                                      bool by_age) const {
  return WaitingLine::head_of(section, by_age, [&](Handle handle) { return admits_(at(handle)); });
}

const RoutedJob* JobLine::first_in(QueueId queue, std::size_t view) const {
  if (view == 0)
    return first_of_sections(queue, false, [&](const auto& own) { return admitted_head(own, false); });
  const WaitingIndex& index = views_[queue][view - 1];
  return index.empty() ? nullptr : &at(index.front());
}

const RoutedJob* JobLine::oldest_in(QueueId queue) const {
  return first_of_sections(queue, true, [&](const auto& own) { return admitted_head(own, true); });
}

const RoutedJob* JobLine::first_that_fits_in(QueueId queue, std::size_t view, const WindowBound& bound,
                                             const JobWindow& window) const {
  const auto if_admitted = [&](std::uint64_t handle) {
    return admits_(at(handle)) ? window(at(handle)) : kNoRoom;
  };
  if (view > 0) {
    const std::optional<std::uint64_t> found = views_[queue][view - 1].first(bound, if_admitted);
    return found ? &at(*found) : nullptr;
  }
  return first_of_sections(queue, false, [&](const WaitingLine::Section& own) {
    return WaitingLine::first_in(own, bound, if_admitted, [](Handle /*handle*/) { return true; });
  });
}

std::vector<const RoutedJob*> JobLine::all_in(QueueId queue, Tier tier) const {
  std::vector<const RoutedJob*> jobs;
  for (const PoolId pool : line_.pools()) {
    const WaitingLine::Section* const section = line_.section(pool, queue);
    if (section == nullptr || !admitted_head(*section, false)) continue;
    for (const auto& [key, handle] : section->by_age) {
      if (key.tier > tier) break;
      if (admits_(at(handle))) jobs.push_back(&at(handle));
    }
  }
  std::ranges::sort(jobs, {}, [](const RoutedJob* job) { return arrival_order(job->id()); });
  jobs.erase(std::ranges::unique(jobs).begin(), jobs.end());
  return jobs;
}

}  // namespace fedsched
