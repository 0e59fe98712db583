#pragma once

#include <map>

#include "common/base/random.hpp"
#include "common/model/job.hpp"

namespace fedsched {

/// An InstanceSpread makes the instances of a task run unequally long. Each gets a lognormal factor that
/// depends only on the seed and on which instance it is. The factors are scaled to a mean of 1, so the task's
/// work and the lower bounds stay as they are.
class InstanceSpread {
 public:
  InstanceSpread(double sigma, std::uint64_t seed) : sigma_(sigma), seed_(seed) {}

  /// `mean` is the task's duration. The instances of a gang end together, as they start.
  Time duration_of(JobId job, TaskIndex index, const Task& task, std::int32_t instance, Time mean) {
    if (sigma_ == 0 || task.gang || task.instances == 1) return mean;
    const std::uint64_t seed = derive_seed(derive_seed(seed_, "job", job), "task", index);
    const auto [entry, is_new] = sums_.try_emplace({job, index});
    for (std::int32_t each = 0; is_new && each < task.instances; ++each) entry->second += factor(seed, each);
    return from_seconds(to_seconds(mean) * factor(seed, instance) * task.instances / entry->second);
  }

 private:
  [[nodiscard]] double factor(std::uint64_t seed, std::int32_t instance) const {
    return std::exp(sigma_ * Random(Random(seed + static_cast<std::uint64_t>(instance)).next()).normal());
  }

  double sigma_;
  std::uint64_t seed_;
  /// The sum of each task's factors.
  std::map<std::pair<JobId, TaskIndex>, double> sums_;
};

}  // namespace fedsched
