#pragma once

#include <cstdint>
#include <optional>

#include "common/parse/dates.hpp"
#include "traces/workload.hpp"

namespace fedsched {

/// The jobs submitted from `from` up to, but not at, `until`, on the trace's own clock.
struct Window {
  Time from = 0;
  Time until = kNever;

  [[nodiscard]] bool contains(Time time) const { return from <= time && time < until; }
  [[nodiscard]] bool is_everything() const { return from == 0 && until == kNever; }
  friend bool operator==(const Window&, const Window&) = default;
};

/// Which of a trace's jobs to take and how to submit them. The members apply in their order.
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
  /// Keeps only so many, from the first.
  std::optional<std::int64_t> jobs;
  /// Submits everything at time 0.
  bool at_once = false;
  /// Divides the time since the first submission, so 2 doubles the load.
  double load_scale = 1;

  /// Leaves out so many, from the first, before `every` and `jobs` apply.
  std::int64_t skip = 0;
  /// Only the demands matter, so a reader keeps what never ran.
  bool untimed = false;

  // How to read the file.
  /// Our names for a workload's columns, and the file's.
  std::map<std::string, std::string> columns = {};
  std::optional<DateOrder> dates = std::nullopt;
  /// Alibaba's batch_instance.csv.
  std::string run_times = {};

  friend bool operator==(const Selection&, const Selection&) = default;
};

/// Throws InputError if no job is left.
Workload select_jobs(Workload workload, const Selection& selection);

}  // namespace fedsched
