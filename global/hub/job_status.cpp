#include "global/hub/job_status.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/parse/dates.hpp"

namespace fedsched::hub {
namespace {

using nlohmann::json;

bool has_condition(const json& status, std::string_view type) {
  const json conditions = status.value("conditions", json::array());
  return std::any_of(conditions.begin(), conditions.end(), [&](const json& condition) {
    return condition.value("type", "") == type && condition.value("status", "") == "True";
  });
}

void set_condition(json& status, const char* type, bool holds, const char* reason, const std::string& message,
                   Time time) {
  if (has_condition(status, type) == holds) return;
  json& conditions = status["conditions"];
  const auto known = std::find_if(conditions.begin(), conditions.end(),
                                  [&](const json& condition) { return condition.value("type", "") == type; });
  const json condition = {{"type", type},
                          {"status", holds ? "True" : "False"},
                          {"reason", reason},
                          {"message", message},
                          {"lastProbeTime", format_moment(time)},
                          {"lastTransitionTime", format_moment(time)}};
  if (known != conditions.end()) {
    *known = condition;
  } else {
    conditions.push_back(condition);
  }
}

/// The server leaves out a count of 0.
void set_count(json& status, const char* key, std::int64_t count) {
  if (count > 0 || status.value(key, std::int64_t{0}) > 0) status[key] = count;
}

void raise_count(json& status, const char* key, std::int64_t count) {
  set_count(status, key, std::max(count, status.value(key, std::int64_t{0})));
}

void mark_complete(json& status, const JobRecord& record, const JobFacts& facts) {
  const bool is_early = record.message == kSuccessRuleMessage;
  for (const char* type : {"SuccessCriteriaMet", "Complete"})
    set_condition(status, type, true, is_early ? "SuccessPolicy" : "CompletionsReached",
                  fmt::format("job {} succeeded in {}", record.id, record.cluster), record.ended);
  status["completionTime"] = std::max(format_moment(record.ended), status.value("startTime", ""));
  if (facts.is_indexed && record.succeeded == record.instances)
    status["completedIndexes"] = record.instances == 1 ? "0" : fmt::format("0-{}", record.instances - 1);
}

void mark_failed(json& status, const JobRecord& record) {
  raise_count(status, "failed", 1);  // workflow engines test this count, and not the condition
  const bool is_cancelled = record.state == JobState::kCancelled;
  for (const char* type : {"FailureTarget", "Failed"})
    set_condition(status, type, true, failure_reason(record),
                  is_cancelled ? "it was cancelled" : record.message, record.ended);
}

}  // namespace

bool is_finished(const json& status) {
  return has_condition(status, "Complete") || has_condition(status, "Failed");
}

json updated_status(Time now, json status, const JobRecord& record, const JobFacts& facts) {
  const bool has_run_out = has_ended(record.state);
  for (const char* key : {"active", "ready"}) set_count(status, key, has_run_out ? 0 : record.running);
  raise_count(status, "succeeded", record.succeeded);
  raise_count(status, "failed", record.failed);
  if (!status.contains("startTime") && (record.state == JobState::kRunning || has_run_out))
    status["startTime"] = format_moment(record.started > 0 ? record.started : record.ended);
  if (!has_run_out) {
    const bool holds = facts.is_suspended;
    set_condition(status, "Suspended", holds, holds ? "JobSuspended" : "JobResumed",
                  holds ? "Job suspended" : "Job resumed", now);
  } else if (record.state == JobState::kSucceeded) {
    mark_complete(status, record, facts);
  } else {
    mark_failed(status, record);
  }
  return status;
}

const char* failure_reason(const JobRecord& record) {
  const auto mentions = [&](const char* words) { return record.message.find(words) != std::string::npos; };
  if (record.state == JobState::kCancelled) return "Cancelled";
  if (record.id == 0 || record.message.starts_with("no cluster can start it")) return "Refused";
  if (record.message.starts_with("it exceeded its deadline")) return "DeadlineExceeded";
  if (mentions("podFailurePolicy")) return "PodFailurePolicy";
  return record.message.ends_with("instances failed") ? "FailedIndexes" : "BackoffLimitExceeded";
}

}  // namespace fedsched::hub
