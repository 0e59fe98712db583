#pragma once

#include <cstdint>

#include "traces/statistics.hpp"

namespace fedsched {

/// As measured on the training part of Alibaba's 2017 trace: the jobs submitted before 40,000 s.
const WorkloadStatistics& alibaba_2017_statistics();
/// As measured on the even-numbered jobs of a sample of the 2018 trace, whose jobs were picked for their
/// graphs.
const WorkloadStatistics& alibaba_2018_statistics();

inline constexpr std::int64_t kMaxGeneratedJobs = 10'000'000;

struct GeneratorOptions {
  std::int64_t jobs = 500;
  std::uint64_t seed = 1;
  /// A job with more instances is drawn again. In a short workload, one giant would decide every result.
  std::int64_t max_instances = 5000;
};

/// A synthetic workload with those statistics: each trait follows its quantiles, and a Gaussian copula ties
/// the traits of a task, and the tasks of a job, together. It has no graphs, GPUs or
/// estimates.
Workload generate_workload(const GeneratorOptions& options,
                           const WorkloadStatistics& statistics = alibaba_2017_statistics());

}  // namespace fedsched
