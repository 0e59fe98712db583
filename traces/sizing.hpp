#pragma once

#include <cstdint>

#include "common/model/federation.hpp"
#include "traces/workload.hpp"

namespace fedsched {

inline constexpr std::int64_t kSizedClusters = 3;

/// A federation on which the workload has to queue, but not for ever: unequal clusters of one kind of node
/// that holds any task, about 90% busy over the longer of the arrivals' span and twice the longest job.
Federation size_federation(const Workload& workload, std::int64_t clusters = kSizedClusters);

}  // namespace fedsched
