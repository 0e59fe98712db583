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

/// Makes a task that wants a GPU tolerate the GPU taint. Managed clusters add that toleration on admission,
/// so manifests leave it out.
void tolerate_gpu_taint(Task& task);

}  // namespace fedsched::kubernetes
