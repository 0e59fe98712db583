// These functions word the refusal of a job that can never run, so that its user knows what to change.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "global/cluster_view.hpp"

namespace fedsched {

/// Returns why none of the clusters can ever hold the job.
std::string explain_refusal(const Job& job, std::span<const ClusterView> clusters);

/// Returns why its queue's quota could never let the job start, or nothing if it could.
std::optional<std::string> explain_excess(const Job& job, const Resources& quota);
/// The same for the most that its queue may have of firm work.
std::optional<std::string> explain_firm_excess(const Job& job, const Resources& limit);

}  // namespace fedsched
