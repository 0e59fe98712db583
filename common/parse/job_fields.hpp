#pragma once

#include <span>
#include <string>
#include <string_view>

#include "common/model/job.hpp"

namespace fedsched {

/// A JobField defines an optional property of a Job, such as `priority`, once for all its uses: a column of a
/// workload, a key of a job file and a flag of `submit`. Properties that only live jobs have, and those of
/// tasks, are the SpecFields of job_spec.hpp.
struct JobField {
  const char* name;
  /// Throws InputError.
  void (*set)(Job& job, std::string_view text);
  /// Returns text that `set` reads back; empty if the property is not set.
  std::string (*format)(const Job& job);
  /// The flag's help: what it calls the value, and its description.
  const char* value = "";
  const char* help = "";
};

std::span<const JobField> job_fields();

}  // namespace fedsched
