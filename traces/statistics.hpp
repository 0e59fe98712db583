// WorkloadStatistics sum a workload up as quantiles and correlations. `fedsched trace inspect` prints them,
// and the generator imitates them.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "traces/workload.hpp"

namespace fedsched {

/// The levels at which a distribution is recorded.
inline constexpr auto kQuantileLevels =
    std::to_array({0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999, 1.0});
using Quantiles = std::array<double, kQuantileLevels.size()>;

/// Returns the value at any level, interpolating on a logarithmic scale between the recorded levels.
double value_at(const Quantiles& quantiles, double level);

/// Returns the nearest-rank quantile of ascending values; 0 if there are none.
double quantile(std::span<const double> sorted, double level);

/// A Trait is a measured property: a job's number of tasks, or a task's instances, duration (seconds), cores
/// or memory (MiB).
enum Trait : std::uint8_t { kTraitTasks, kTraitInstances, kTraitDuration, kTraitCpu, kTraitMemory };
inline constexpr std::size_t kTraitCount = 5;
inline constexpr std::array<const char*, kTraitCount> kTraitNames = {
    "tasks_per_job", "instances_per_task", "duration_seconds", "cores", "memory_mib"};
using TraitMatrix = std::array<std::array<double, kTraitCount>, kTraitCount>;

/// What the generator needs in order to imitate a workload.
struct WorkloadStatistics {
  /// Seconds between submissions.
  Quantiles gaps{};
  std::array<Quantiles, kTraitCount> traits{};
  /// Correlations of the traits' normal scores, within one task and between neighbouring tasks of one job.
  TraitMatrix same_task{};
  TraitMatrix same_job{};
};

WorkloadStatistics measure(const Workload& workload);

/// The share of a standard normal distribution below `z`.
double normal_cdf(double z);
/// The inverse of `normal_cdf`, to five decimals.
double normal_quantile(double level);

}  // namespace fedsched
