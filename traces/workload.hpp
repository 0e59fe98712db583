#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "common/model/job.hpp"

namespace fedsched {

/// A task's `estimate` in a workload that gives none for it.
inline constexpr Time kNoEstimate = -1;
/// Generated jobs' names begin with this, so the label follows them into every file.
inline constexpr std::string_view kSyntheticPrefix = "synthetic-";

/// A job of the past, with how long each task's instances really ran.
struct TraceJob {
  Job job;
  std::vector<Time> durations;

  /// True amount x seconds.
  [[nodiscard]] Amounts work() const;
  /// From its submission to its end, if nothing ever had to wait for room.
  [[nodiscard]] Time least_completion() const;
  friend bool operator==(const TraceJob&, const TraceJob&) = default;
};

struct Workload {
  /// By submit time, with each id its position; see `sort_jobs`.
  std::vector<TraceJob> jobs;
  /// "native", "alibaba-2017", "alibaba-2018", "alibaba-gpu-2023", "swf", "sacct", "kubectl" or "generated".
  std::string format;
  /// Rows of the whole file that gave no task, by reason.
  std::map<std::string, std::int64_t> skipped;
  /// What a reader of the results must know about this input.
  std::vector<std::string> notes;

  [[nodiscard]] bool synthetic() const;
  /// Whether any task wants network or disk.
  [[nodiscard]] bool has_rates() const;
  /// Whether any job is in another queue than the default.
  [[nodiscard]] bool has_queues() const;
  [[nodiscard]] std::int64_t tasks() const;
  [[nodiscard]] std::int64_t instances() const;
  [[nodiscard]] std::int64_t skipped_rows() const;
};

/// Puts the jobs in the order of their submission, ties as they stand, and numbers them.
void sort_jobs(Workload& workload);
/// Sorts them, and moves all times so that the first is submitted at 0.
void start_at_zero(Workload& workload);

}  // namespace fedsched
