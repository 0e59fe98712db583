#pragma once

#include <span>
#include <string>
#include <string_view>

#include "common/model/job.hpp"

namespace fedsched {

/// Something optional that a whole job has, as text: a column of a workload, or a key of a job file.
struct JobField {
  const char* name;
  /// Throws InputError.
  void (*set)(Job& job, std::string_view text);
  /// What `set` reads back; empty if it is not set.
  std::string (*format)(const Job& job);
  /// For the flag of the same name.
  const char* value = "";
  const char* help = "";
};

std::span<const JobField> job_fields();

}  // namespace fedsched
