// A batch/v1 Job or a Pod as a job of ours. What cannot be honoured is refused by name, with an InputError.
#pragma once

#include "common/parse/document.hpp"
#include "common/parse/job_spec.hpp"

namespace fedsched::kubernetes {

bool is_manifest(const Document& root);
JobSpec read_manifest(const Document& root);

/// Gives the spec's last task a pod template, which has `metadata` and `spec`. What picks nodes moves from it
/// into the task's selector, and its deadline into the time limit.
void read_template(const Document& pod, JobSpec& spec);
/// For a task with a template: nothing else in it may contradict that.
void check_template(const Task& task, const TaskProgram& program);

/// For a task that wants a GPU. Managed clusters add that toleration on admission, so manifests leave it out.
void tolerate_gpu_taint(Task& task);

}  // namespace fedsched::kubernetes
