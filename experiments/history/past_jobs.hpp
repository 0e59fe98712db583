// These functions read a live federation's job store as a workload, so that its history can be replayed.
#pragma once

#include <filesystem>

#include "traces/selection.hpp"

namespace fedsched {

/// Whether the path is a state folder with a job store, or a file in SQLite's format.
bool is_job_store(const std::filesystem::path& path);

/// Reads the jobs that have run and ended, in whatever state, with the first submitted at second 0. A task
/// has the instances that ran, and the mean of their durations. It has an estimate only if its user gave one.
/// The store is never changed, and the federation may be running. Throws InputError.
Workload read_past_jobs(const std::filesystem::path& path);

/// Loads a workload from a job store, or else from a file in any known format.
Workload load_history(const std::filesystem::path& path, const Selection& selection);

}  // namespace fedsched
