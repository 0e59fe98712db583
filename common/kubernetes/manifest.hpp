// These functions turn a Kubernetes manifest, a batch/v1 Job or a Pod, into a JobSpec. A field that fedsched
// cannot honour is refused by name, with an InputError.
#pragma once

#include "common/parse/document.hpp"
#include "common/parse/job_spec.hpp"

namespace fedsched::kubernetes {

bool is_manifest(const Document& root);
JobSpec read_manifest(const Document& root);

/// Gives the spec's last task a pod template, which has `metadata` and `spec`. The template's rules for nodes
/// move into the task's selector, and its deadline becomes the time limit.
void read_template(const Document& pod, JobSpec& spec);
/// Throws InputError if a task's other settings contradict its pod template.
void check_template(const Task& task, const TaskProgram& program);

/// Makes a task tolerate the taints that are named after the GPUs and other devices that it asks for. Managed
/// clusters add those tolerations on admission, so manifests leave them out.
void tolerate_device_taints(Task& task);

}  // namespace fedsched::kubernetes
