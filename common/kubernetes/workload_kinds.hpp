// Each of these functions reads the `spec` of one kind of manifest into a JobSpec that has its name and no
// task yet. They leave `suspend` and `managedBy` to their caller, and throw InputError.
#pragma once

#include "common/kubernetes/pod_template.hpp"

namespace fedsched::kubernetes {

void read_batch_job(const Document& entry, JobSpec& spec, Notes& notes);
void read_job_set(const Document& entry, JobSpec& spec, Notes& notes);
void read_pytorch_job(const Document& entry, JobSpec& spec, Notes& notes);

/// How often Kubernetes retries the pods of a Job that does not say.
inline constexpr std::int32_t kUsualBackoffLimit = 6;

/// Adds a task with this name and pod template.
void add_pod_task(const Document& pod, const std::string& name, JobSpec& spec);
/// Adds the task that the `spec` of a batch/v1 Job describes. The settings for the whole job are not read.
void add_batch_task(const Document& entry, const std::string& name, JobSpec& spec);

}  // namespace fedsched::kubernetes
