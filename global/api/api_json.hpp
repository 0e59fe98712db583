// These functions write the JSON bodies of the API's responses, as openapi.json describes them. Clients
// depend on the fields, so a field may be added but never renamed or removed.
#pragma once

#include "global/access/caller.hpp"
#include "global/daemon/overview.hpp"
#include "global/usage/queue_peaks.hpp"

namespace fedsched {

/// A JobPage is one page of a list of jobs.
struct JobPage {
  /// Newest first.
  std::vector<JobRecord> jobs;
  /// Whether older jobs follow.
  bool has_more = false;
};

std::string receipt_json(const Receipt& receipt, const Notes& notes);
std::string job_json(const JobRecord& job, const StartForecast& forecast);
std::string page_json(const JobPage& page);
/// `jobs` are the first of `count`.
std::string cancellation_json(std::size_t count, const std::vector<JobRecord>& jobs);
std::string clusters_json(const FederationStatus& overview);
std::string status_json(const FederationStatus& overview, const JobPage& page);
/// `failed` are the jobs that fitted only the cluster that was removed.
std::string removal_json(const FederationStatus& overview, const std::vector<JobId>& failed);
std::string queue_json(const QueueOverview& queue, const std::vector<QueueSample>& history);
std::string explanation_json(const Explanation& explanation, bool with_commands);
std::string waits_json(const std::vector<Explanation>& waits);
/// Only the answer that creates a token has it.
std::string caller_json(const Caller& caller, const std::string& token = {});
std::string tokens_json(const std::vector<Caller>& callers);
std::string streams_json(const JobRecord& job, const JobSpec& spec, const std::vector<LogStream>& streams);
std::string load_json(const FederationStatus& overview, const LoadHistory& history);

}  // namespace fedsched
