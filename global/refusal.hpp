#pragma once

#include <optional>
#include <span>
#include <string>

#include "global/cluster_view.hpp"

namespace fedsched {

/// Why none of the clusters can ever hold the job, in words that say what to change.
std::string explain_refusal(const Job& job, std::span<const ClusterView> clusters);

/// The same if its queue's quota could never let it start.
std::optional<std::string> explain_excess(const Job& job, const Resources& quota);

}  // namespace fedsched
