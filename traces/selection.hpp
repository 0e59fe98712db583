// A Selection says which of a trace's jobs to replay, how to submit them, and how to read the file. Flags
// such as `--jobs` and `--load-scale` set its members.
#pragma once

#include <cstdint>
#include <optional>

#include "common/parse/dates.hpp"
#include "traces/workload.hpp"

namespace fedsched {

/// A Window takes the jobs submitted in [from, until), on the trace's own clock.
struct Window {
  Time from = 0;
  Time until = kNever;

  [[nodiscard]] bool contains(Time time) const { return from <= time && time < until; }
  [[nodiscard]] bool is_everything() const { return from == 0 && until == kNever; }
  friend bool operator==(const Window&, const Window&) = default;
};

/// The members of a Selection are applied in their order, except where noted.
struct Selection {
  Window window;
  /// Makes each task a job of one instance.
  bool as_tasks = false;
  /// Leaves out the jobs with a task that wants more than this.
  std::optional<std::int64_t> max_cpu;
  std::optional<std::int64_t> max_memory;
  /// Leaves out the jobs with more instances than this.
  std::optional<std::int64_t> max_instances;
  /// Keeps every n-th job.
  std::int64_t every = 1;
  /// Keeps only this many jobs, from the first.
  std::optional<std::int64_t> jobs;
  /// Submits everything at time 0.
  bool at_once = false;
  /// Divides the time since the first submission, so 2 doubles the load.
  double load_scale = 1;

  /// Leaves out this many jobs, from the first, before `every` and `jobs` apply.
  std::int64_t skip = 0;
  /// Only the demands matter, as in a packing test, so a reader also keeps jobs that never ran.
  bool untimed = false;

  // How to read the file.
  /// Maps fedsched's column names to the file's headings (`--columns`).
  std::map<std::string, std::string> columns = {};
  std::optional<DateOrder> dates = std::nullopt;
  /// The path of Alibaba's batch_instance.csv, which has the real run times (`--run-times`).
  std::string run_times = {};

  friend bool operator==(const Selection&, const Selection&) = default;
};

/// Throws InputError if no job is left.
Workload select_jobs(Workload workload, const Selection& selection);

}  // namespace fedsched
