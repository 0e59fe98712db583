// The API's answers. Their fields may be added to, but never renamed or removed; see openapi.json.
#pragma once

#include "global/daemon/overview.hpp"

namespace fedsched {

struct JobPage {
  /// Newest first.
  std::vector<JobRecord> jobs;
  bool has_more = false;
};

std::string receipt_json(const Receipt& receipt);
std::string job_json(const JobRecord& job);
std::string page_json(const JobPage& page);
std::string clusters_json(const Overview& overview);
std::string status_json(const Overview& overview, const JobPage& page);
std::string explanation_json(const Explanation& explanation);
std::string streams_json(const JobRecord& job, const JobSpec& spec, const std::vector<LogStream>& streams);
std::string load_json(const Overview& overview, const LoadHistory& history);

/// In Prometheus' text format.
std::string metrics_text(const Overview& overview);

}  // namespace fedsched
