// Estimates are the run times that policies see in a replay in place of the true durations. These functions
// choose the kind of estimate and attach it to a workload's jobs.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "traces/workload.hpp"

namespace fedsched {

enum class Estimates : std::uint8_t {
  /// The workload's own estimates; a task without one gets a noisy one.
  kGiven,
  kExact,
  /// The true duration x lognormal(0, sigma).
  kNoisy,
  /// The same minute for every task, so that only demands and counts tell tasks apart.
  kNone
};

inline constexpr double kDefaultEstimateNoise = 0.5;

/// Throws InputError, listing the names.
Estimates parse_estimates(std::string_view name);
std::string name_of(Estimates estimates);

/// Returns `asked` or, without it, kGiven if the workload has estimates and kNoisy if not. Throws InputError
/// if kGiven is asked for and the workload has none.
Estimates resolve_estimates(const Workload& workload, std::optional<Estimates> asked);
/// A sentence for reports.
std::string describe_estimates(const Workload& workload, Estimates estimates,
                               double noise = kDefaultEstimateNoise);

/// The jobs as the agents get them: with estimates, and without durations. A noisy estimate depends only on
/// the seed and the task, not on the policy or on which other jobs were selected.
std::vector<JobPtr> jobs_with_estimates(const Workload& workload, Estimates estimates, std::uint64_t seed,
                                        double scale = 1, double noise = kDefaultEstimateNoise);

}  // namespace fedsched
