#pragma once

#include <nlohmann/json.hpp>

#include <optional>
#include <string>

#include "common/parse/document.hpp"
#include "global/hub/job_status.hpp"

namespace fedsched::hub {

/// A ManagedJob is an unfinished Job of the hub that is handed to fedsched, and how far the hub has got with
/// it.
struct ManagedJob {  // NOLINT(bugprone-exception-escape): moving JSON never allocates
  std::string uid;
  std::string kube_namespace;
  std::string name;
  JobFacts facts = {};
  /// The Job is being deleted, or has gone.
  bool is_deleted = false;
  /// As the API server has it.
  nlohmann::json status = nlohmann::json::object();

  /// What to submit; null once that is done, and if the Job cannot be read.
  JobSpecPtr spec = nullptr;
  std::string priority_class = {};
  Notes notes = {};
  /// Why the Job cannot be read; empty if it can.
  std::string problem = {};
  /// A hash of the settings that were read, to notice a change that comes too late.
  std::uint64_t digest = 0;

  /// The id is 0 until the job is accepted.
  JobRecord record = {};
  /// Since when the federation has been refusing it, and when to ask again.
  Time refused_since = kNever;
  Time submit_at = 0;

  bool is_being_written = false;
  Time write_at = 0;
  /// When to ask why it waits, the pause before the time after that, and what was last said.
  Time explain_at = 0;
  Time explain_pause = 0;
  std::string last_reason = {};
  Time last_forecast = kNever;

  /// Takes in the Job as it is now. `queue` is that of its namespace.
  void update(const Document& object, const std::string& queue);
};

/// Whether the Job's `managedBy` names fedsched.
bool is_managed(const Document& object);

}  // namespace fedsched::hub
