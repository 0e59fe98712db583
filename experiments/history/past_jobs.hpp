// These functions read a live federation's job store as a workload, so that its history can be replayed.
#pragma once

#include <filesystem>

#include "traces/workload.hpp"

namespace fedsched {

/// Whether the path is a state folder with a job store, or a file in SQLite's format.
bool is_job_store(const std::filesystem::path& path);

/// Reads the jobs that succeeded, with the first submitted at second 0. A task's duration is the mean of its
/// instances', and it has an estimate only if its user gave one. The store is never changed, and the
/// federation may be running. Throws InputError.
Workload read_past_jobs(const std::filesystem::path& path);

}  // namespace fedsched
