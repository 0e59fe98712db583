#include "common/model/job_profile.hpp"

#include <cmath>

namespace fedsched {
namespace {

std::vector<std::int32_t> counts_by_task(const Job& job, const InstanceRanges& remaining) {
  std::vector<std::int32_t> counts(job.tasks.size());
  if (remaining.empty()) std::ranges::transform(job.tasks, counts.begin(), &Task::instances);
  for (const InstanceRange& range : remaining) counts.at(range.task) += range.count;
  return counts;
}

void add_first_unit(JobProfile& profile, Unit unit) {
  const Resources& demand = unit.task().demand;
  const auto asks_no_more = [&](const Unit& earlier) {
    return earlier.is_plain() && earlier.task().demand.fits_in(demand);
  };
  auto& shapes = profile.first_shapes;
  if (std::ranges::none_of(shapes, [&](const Resources& shape) { return shape.fits_in(demand); })) {
    std::erase_if(shapes, [&](const Resources& shape) { return demand.fits_in(shape); });
    shapes.push_back(demand);
  }
  if (!unit.is_plain() || std::ranges::none_of(profile.first_units, asks_no_more))
    profile.first_units.push_back(std::move(unit));
}

}  // namespace

JobProfile profile_of(const Job& job, const std::vector<Time>& predicted, const InstanceRanges& remaining) {
  const std::vector<std::int32_t> counts = counts_by_task(job, remaining);
  const auto is_left = [&](TaskIndex task) { return counts[task] > 0; };
  const auto is_ready = [&](TaskIndex task) {
    return is_left(task) && std::ranges::none_of(job.tasks[task].after, is_left);
  };
  std::vector<Time> lengths = expected_run_times(job, predicted);
  JobProfile profile;
  Time first_ready = kNever;
  for (TaskIndex i = 0; i < lengths.size(); ++i) {
    if (!is_left(i)) lengths[i] = 0;
    if (is_ready(i)) first_ready = std::min(first_ready, std::max(job.tasks[i].not_before, job.submit));
    profile.work += to_amounts(job.tasks[i].demand) * (to_seconds(lengths[i]) * counts[i]);
    profile.most_instances = std::max(profile.most_instances, counts[i]);
  }
  profile.critical_path = std::ranges::max(paths_to_end(job, lengths));

  profile.first_length = kNever;
  for (const Members& members : start_groups(job)) {
    Unit unit;
    Time length = 0;
    for (const TaskIndex i : members) {
      const Task& task = job.tasks[i];
      if (!is_ready(i) || task.not_before > first_ready) continue;
      unit.parts.push_back({&task, task.gang ? counts[i] : 1});
      length = std::max(length, lengths[i]);
      profile.first_demand += to_amounts(task.demand) * std::min(counts[i], task.parallelism);
    }
    if (unit.parts.empty()) continue;
    profile.first_length = std::min(profile.first_length, length);
    add_first_unit(profile, std::move(unit));
  }
  if (profile.first_units.empty()) return profile;
  const auto& [first, least] = profile.first_units.front().parts.front();
  profile.first_instances = static_cast<std::int32_t>(std::clamp<double>(
      std::ceil(dominant_share(profile.first_demand, first->demand)), least, kMaxInstances));
  return profile;
}

}  // namespace fedsched
