#pragma once

#include "common/parse/document.hpp"
#include "common/parse/job_spec.hpp"

namespace fedsched::kubernetes {

/// Applies each of an object's annotations `fedsched/KEY` as that key of a job file would, to all the tasks.
/// Throws InputError.
void apply_annotations(const Document& object, JobSpec& spec);

}  // namespace fedsched::kubernetes
