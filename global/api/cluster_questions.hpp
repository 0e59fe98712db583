// These functions find a job for the API's handlers, and ask the clusters that have it.
#pragma once

#include <chrono>
#include <future>

#include "global/api/context.hpp"

namespace fedsched {

/// Throws Rejection if there is no such job.
JobRecord find_job(const ApiContext& context, JobId id);
/// The attempts whose runs count, oldest first. Throws Rejection if there is no such job.
std::vector<AttemptRecord> attempts_of(const ApiContext& context, JobId id);
/// The same, for the daemon's loop thread.
std::vector<AttemptRecord> attempts_in(const JobStore& store, JobId id);

/// A PendingAnswer is a question that the daemon's loop thread has sent to a cluster, and for whose answer
/// another thread may wait.
class PendingAnswer {
 public:
  PendingAnswer() = default;
  PendingAnswer(LiveGlobalAgent& agent, const std::string& cluster, const JobQuestion& question);

  /// Returns nothing if the cluster is silent, or if nothing was asked.
  std::optional<JobAnswer> take();

 private:
  std::future<std::optional<JobAnswer>> future_;
  std::chrono::steady_clock::time_point deadline_;
};

/// Throws Rejection if the cluster is silent.
JobAnswer ask_cluster(const ApiContext& context, const std::string& cluster, const JobQuestion& question);

}  // namespace fedsched
