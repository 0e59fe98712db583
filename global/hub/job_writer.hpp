#pragma once

#include <functional>
#include <string>

#include "common/storage/event_log.hpp"
#include "global/hub/managed_job.hpp"
#include "transport/kubernetes/retried_requests.hpp"

namespace fedsched::hub {

/// A JobWriter sends the statuses of the hub's Jobs, and their Events, to the API server.
class JobWriter {
 public:
  enum class EventType : std::uint8_t { kNormal, kWarning };
  /// Finds a Job by its UID, or returns null.
  using Finder = std::function<ManagedJob*(const std::string& uid)>;

  /// The API and `log`, to which it appends what to log, must outlive it.
  JobWriter(kubernetes::Api& api, Finder find, std::vector<LogEvent>& log);
  JobWriter(const JobWriter&) = delete;
  JobWriter& operator=(const JobWriter&) = delete;

  /// Writes the status if it is out of date, unless too many requests are under way.
  void write_status(ManagedJob& job);
  /// The same Event for the same job is recorded once, also across a restart.
  void add_event(const ManagedJob& job, EventType type, const char* reason, const std::string& message);
  /// Adds the Events for what has happened to the job since its record was `before`.
  void add_changes(const ManagedJob& job, const JobRecord& before);

  void pump();

 private:
  void note_problem(const std::string& problem, std::string& last);

  kubernetes::Api& api_;
  Finder find_;
  std::vector<LogEvent>& log_;
  kubernetes::RetriedRequests events_;
  int in_flight_ = 0;
  std::string status_problem_;
  std::string event_problem_;
};

}  // namespace fedsched::hub
