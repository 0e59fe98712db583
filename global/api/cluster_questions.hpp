// These functions find a job for the API's handlers, and ask the clusters that have it.
#pragma once

#include "global/api/context.hpp"

namespace fedsched {

/// Throws Rejection if there is no such job.
JobRecord find_job(const ApiContext& context, JobId id);
/// The attempts whose runs count, oldest first. The job must exist.
std::vector<AttemptRecord> attempts_of(const ApiContext& context, JobId id);
/// Throws Rejection if the cluster is silent.
JobAnswer ask_cluster(const ApiContext& context, const std::string& cluster, const JobQuestion& question);

}  // namespace fedsched
