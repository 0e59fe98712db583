// These functions make the `status` of a Job in the hub from fedsched's record of it. The API server
// validates what another controller writes there: counts never fall, times are set once, and each final
// condition follows an interim one.
#pragma once

#include <nlohmann/json.hpp>

#include <optional>

#include "global/daemon/job_store.hpp"

namespace fedsched::hub {

/// Whether the status has the condition Complete or Failed.
bool is_finished(const nlohmann::json& status);

/// What the status depends on, besides the job's record.
struct JobFacts {
  bool is_suspended = false;
  bool is_indexed = false;
};

/// Returns `status` brought up to date. The record of a Job that was never accepted has the id 0.
nlohmann::json updated_status(Time now, nlohmann::json status, const JobRecord& record,
                              const JobFacts& facts);

/// The `reason` of a failed Job, in Kubernetes' words where it has some.
const char* failure_reason(const JobRecord& record);

}  // namespace fedsched::hub
