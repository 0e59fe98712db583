// These functions take a pod template into a JobSpec, from any kind of manifest or from a job file. They
// throw InputError.
#pragma once

#include <optional>
#include <string>

#include "common/parse/document.hpp"
#include "common/parse/job_spec.hpp"

namespace fedsched::kubernetes {

/// Gives the spec's last task a pod template, which has `metadata` and `spec`. The template's rules for nodes
/// move into the task's selector, and its deadline becomes the time limit.
void read_template(const Document& pod, JobSpec& spec);

/// Adds to the labels of a task's pods, as a controller would.
void add_pod_labels(const Labels& labels, TaskProgram& program);

/// Throws if a task's other settings contradict its pod template.
void check_template(const Task& task, const TaskProgram& program);

/// Makes a task tolerate the taints that are named after the GPUs and other devices that it asks for. Managed
/// clusters add those tolerations on admission, so manifests leave them out.
void tolerate_device_taints(Task& task);

// The readers of the kinds of manifests share these three.
InputError refusal(const Document& where, std::string_view what, std::string_view advice = "remove it");
std::optional<std::int32_t> count_at(const Document& parent, const char* key, std::int64_t least,
                                     std::int64_t most);
/// Reads `activeDeadlineSeconds`; kNever if there is none.
Time deadline_of(const Document& spec);

}  // namespace fedsched::kubernetes
