// Sizing makes up a federation for a workload that comes without one.
#pragma once

#include <cstdint>

#include "common/model/federation.hpp"
#include "traces/workload.hpp"

namespace fedsched {

inline constexpr std::int64_t kSizedClusters = 3;

/// Returns a federation on which the workload has to queue, but not for ever. Its clusters are unequal and
/// have one kind of node, which holds any task. If the workload has real starts, it is as large as the most
/// that really ran at once. Otherwise it is about 90% busy over the arrivals' span or twice the longest job,
/// whichever is longer.
Federation size_federation(const Workload& workload, std::int64_t clusters = kSizedClusters);

}  // namespace fedsched
