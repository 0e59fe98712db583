#pragma once

#include <filesystem>

#include "traces/workload.hpp"

namespace fedsched {

/// Whether it is a state folder, or a file in SQLite's format.
bool is_job_store(const std::filesystem::path& path);

/// The jobs of such a store that succeeded, from second 0 on. A task's duration is the mean of its
/// instances', and it has an estimate only if its user gave one. The federation may be running. Throws
/// InputError.
Workload read_past_jobs(const std::filesystem::path& path);

}  // namespace fedsched
