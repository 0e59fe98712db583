// The generator makes synthetic workloads that follow a real trace's statistics, so that demos, tests and
// training need no trace.
#pragma once

#include <cstdint>

#include "traces/statistics.hpp"

namespace fedsched {

/// The statistics of the training part of Alibaba's 2017 trace: the jobs submitted before 40,000 s.
const WorkloadStatistics& alibaba_2017_statistics();
/// The statistics of the even-numbered jobs of a sample of the 2018 trace, whose jobs were picked for their
/// graphs.
const WorkloadStatistics& alibaba_2018_statistics();

inline constexpr std::int64_t kMaxGeneratedJobs = 10'000'000;

struct GeneratorOptions {
  std::int64_t jobs = 500;
  std::uint64_t seed = 1;
  /// A job with more instances is drawn again. In a short workload, one huge job would decide every result.
  std::int64_t max_instances = 5000;
};

/// Generates a workload with these statistics: each trait follows its quantiles, and a Gaussian copula
/// correlates the traits of a task, and the tasks of a job. The workload has no graphs, GPUs or estimates.
Workload generate_workload(const GeneratorOptions& options,
                           const WorkloadStatistics& statistics = alibaba_2017_statistics());

}  // namespace fedsched
