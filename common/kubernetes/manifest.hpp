// These functions turn a Kubernetes manifest into a JobSpec: a Job, a Pod, a JobSet or a PyTorchJob. A field
// that fedsched cannot honour is refused by name, with an InputError, or named in a note.
#pragma once

#include <vector>

#include "common/parse/document.hpp"
#include "common/parse/job_spec.hpp"

namespace fedsched::kubernetes {

/// The value of a Job's `managedBy` that hands it to fedsched.
inline constexpr const char* kManagerName = "fedsched/scheduler";

bool is_manifest(const Document& root);

/// Returns the jobs among a file's documents and the items of its Lists. Each other object gets a note.
std::vector<Document> jobs_among(const std::vector<Document>& documents, Notes& notes);

JobSpec read_manifest(const Document& root, Notes& notes);

/// Reads a Job of the hub. Its `suspend` and its priority class are left to the caller.
JobSpec read_managed_job(const Document& root, Notes& notes);

/// The PriorityClass that a Job names, by Kueue's label or in its pod template; empty if none.
std::string priority_class_of(const Document& job);

}  // namespace fedsched::kubernetes
