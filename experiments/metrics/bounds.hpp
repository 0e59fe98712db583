#pragma once

#include <span>

#include "common/model/federation.hpp"
#include "traces/workload.hpp"

namespace fedsched {

/// Bounds are lower bounds, in seconds, that no valid schedule can beat; reports show each result as a
/// multiple of its bound. They assume perfect knowledge and perfect packing, so they are generally out of
/// reach, and no schedule need reach both.
struct Bounds {
  double makespan = 0;
  double mean_jct = 0;
};

/// `jobs` are in the order of their submission, and each fits some cluster.
Bounds lower_bounds(std::span<const TraceJob* const> jobs, const Federation& federation);

}  // namespace fedsched
