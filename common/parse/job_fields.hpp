#pragma once

#include <span>
#include <string>
#include <string_view>

#include "common/model/job.hpp"

namespace fedsched {

inline constexpr std::size_t kMaxNameBytes = 200;

/// A Field defines an optional property of a Job or a Task, such as `priority`, once for all its uses: a
/// column of a workload, a key of a job file and a flag of `submit`. Properties that only live jobs have are
/// the SpecFields of job_spec.hpp.
template <class Owner>
struct Field {
  const char* name;
  /// Throws InputError.
  void (*set)(Owner& owner, std::string_view text);
  /// Returns text that `set` reads back; empty if the property is not set.
  std::string (*format)(const Owner& owner);
  /// The flag's help: what it calls the value, which is nothing for a switch, and its description.
  const char* value = "";
  const char* help = "";
  /// Whether a workload of the first release may have a column of this name that means something else.
  bool is_recent = false;
};
using JobField = Field<Job>;
using TaskField = Field<Task>;

std::span<const JobField> job_fields();
std::span<const TaskField> task_fields();

}  // namespace fedsched
