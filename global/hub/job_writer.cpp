#include "global/hub/job_writer.hpp"

#include <fmt/format.h>

#include "common/base/text.hpp"
#include "common/kubernetes/manifest.hpp"
#include "common/parse/dates.hpp"

namespace fedsched::hub {
namespace {

std::string request_body(const nlohmann::json& body) {
  return body.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

JobWriter::JobWriter(kubernetes::Api& api, Finder find, std::vector<LogEvent>& log)
    : api_(api),
      find_(std::move(find)),
      log_(log),
      events_(api, "Events cannot be created", kubernetes::RetriedRequests::IfForbidden::kDrop) {}

void JobWriter::write_status(ManagedJob& job) {
  constexpr int kMostInFlight = 32;
  if (job.is_being_written || in_flight_ >= kMostInFlight || api_.now() < job.write_at || !api_.ready())
    return;
  nlohmann::json status = updated_status(api_.now(), job.status, job.record, job.facts);
  if (status == job.status) return;
  job.is_being_written = true;
  ++in_flight_;
  // With the UID, the server refuses the patch if another Job has taken the name.
  api_.send({.method = "PATCH",
             .path = kubernetes::path_of(job.kube_namespace, "jobs", job.name, "/apis/batch/v1") + "/status",
             .body = request_body({{"metadata", {{"uid", job.uid}}}, {"status", status}}),
             .headers = {"Content-Type: application/merge-patch+json"}},
            [this, uid = job.uid, status](const ClientResponse& reply) {
              --in_flight_;
              ManagedJob* const written = find_(uid);
              if (written == nullptr) return;
              written->is_being_written = false;
              if (reply.ok()) written->status = status;
              if (!reply.ok()) written->write_at = api_.now() + kSecond;
              const bool is_fine = reply.ok() || reply.status == 404 || reply.status == 409;
              note_problem(
                  is_fine ? "" : "a Job's status cannot be written: " + kubernetes::describe_failure(reply),
                  status_problem_);
            });
}

void JobWriter::add_event(const ManagedJob& job, EventType type, const char* reason,
                          const std::string& message) {
  constexpr std::size_t kLongest = 1000;
  const std::string now = format_moment(api_.now());
  const std::uint64_t hash =
      stable_hash(fmt::format("{} {} {} {}", job.uid, job.record.starts, reason, message));
  const nlohmann::json event = {{"metadata", {{"name", fmt::format("{}.{:016x}", job.name, hash)}}},
                                {"involvedObject",
                                 {{"apiVersion", "batch/v1"},
                                  {"kind", "Job"},
                                  {"namespace", job.kube_namespace},
                                  {"name", job.name},
                                  {"uid", job.uid}}},
                                {"type", type == EventType::kNormal ? "Normal" : "Warning"},
                                {"reason", reason},
                                {"message", message.substr(0, kLongest)},
                                {"source", {{"component", kubernetes::kManagerName}}},
                                {"firstTimestamp", now},
                                {"lastTimestamp", now},
                                {"count", 1}};
  events_.add({"POST", kubernetes::path_of(job.kube_namespace, "events"), request_body(event)});
}

void JobWriter::add_changes(const ManagedJob& job, const JobRecord& before) {
  const JobRecord& record = job.record;
  if (record.id != before.id) {
    add_event(job, EventType::kNormal, "Queued",
              fmt::format("it is job {} in queue {}", record.id, record.queue));
    for (const std::string& note : job.notes) add_event(job, EventType::kWarning, "Ignored", note);
  }
  if (record.starts > before.starts && !record.cluster.empty())
    add_event(job, EventType::kNormal, "Started", fmt::format("it runs in {}", record.cluster));
  if (record.suspended != before.suspended && !has_ended(record.state))
    add_event(job, EventType::kNormal, record.suspended ? "Suspended" : "Resumed",
              record.suspended ? "its pods are stopped" : "it is queued again");
  if (record.state == before.state) return;
  if (record.state == JobState::kQueued && !record.suspended && !record.message.empty())
    add_event(job, EventType::kWarning, "Requeued", record.message);
  if (record.state == JobState::kSucceeded) add_event(job, EventType::kNormal, "Completed", "Job completed");
  if (record.state > JobState::kSucceeded)
    add_event(job, EventType::kWarning, failure_reason(record),
              record.state == JobState::kCancelled ? "it was cancelled" : record.message);
}

void JobWriter::pump() {
  events_.pump();
  note_problem(events_.problem(), event_problem_);
}

void JobWriter::note_problem(const std::string& problem, std::string& last) {
  if (std::exchange(last, problem).empty() && !problem.empty())
    log_.push_back({LogEvent::Level::kWarning, "hub_write_failed", {{"reason", problem}}});
}

}  // namespace fedsched::hub
