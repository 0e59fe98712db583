// These functions write the JSON bodies of the API's responses, as openapi.json describes them. Clients
// depend on the fields, so a field may be added but never renamed or removed.
#pragma once

#include "global/daemon/overview.hpp"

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
std::string explanation_json(const Explanation& explanation);
std::string streams_json(const JobRecord& job, const JobSpec& spec, const std::vector<LogStream>& streams);
std::string load_json(const FederationStatus& overview, const LoadHistory& history);

}  // namespace fedsched
